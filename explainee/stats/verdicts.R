
# The tests of the covariates
outcome <- as.numeric(ratings[[1]])
n <- length(outcome)
codes <- function(place) if (place) as.integer(ratings[[place]]) else rep(1L, n)
person <- codes(participant_place)
item <- if (item_place) codes(item_place)
shown <- codes(condition_place)
keys <- if (max(shown) > 1) levels(ratings[[condition_place]]) else ""

# The first regression that rests as many contrasts as any on at least half of the people.
most_precise <- function(fits, contrasts) {
  people <- lapply(fits, function(fit) effective_number(row_weights(fit, contrasts), fit$person) * is_estimable(fit, contrasts))
  fits[[which.max(sapply(people, function(each) sum(each > people[[length(people)]] / 2)))]]
}

# A weighted sum of squared normal scores, against a chi-squared distribution with the same three moments.
test <- function(fits, contrasts, weights) {
  found <- estimate(most_precise(fits, contrasts), contrasts)
  tested <- !is.na(found$p)
  if (!any(tested)) return(NA)
  statistic <- sum(weights[tested] * qnorm(pmax(found$p[tested], 1e-300) / 2)^2)
  moves <- found$moves[, tested, drop = FALSE]
  moves <- sweep(moves, 2, sqrt(weights[tested] / colSums(moves^2)), "*")
  moments <- sapply(1:3, function(k) sum(eigen(crossprod(moves), symmetric = TRUE)$values^k))
  df <- moments[2]^3 / moments[3]^2
  pchisq(df + (statistic - moments[1]) * sqrt(df / moments[2]), df, lower.tail = FALSE)
}

# A number gets a broken line with evenly spread knots, and a category a value for each common level.
curve_of <- function(place, knot_count) {
  values <- ratings[[place]]
  if (is.factor(values)) {
    values <- as.character(values)
    seen <- unique(values)
    counts <- tabulate(match(values, seen))
    usual <- seen[order(-counts)][seq_len(max(2, sum(counts >= max(10, 0.01 * n))))]
    k <- length(usual)
    at <- function(points) 1 * cbind(outer(points, usual, "=="), !points %in% usual)
    return(list(place = place, at = at, columns = at(values), questions = cbind(-1, diag(k - 1), 0), weights = rep(1, k - 1)))
  }
  distinct <- sort(unique(values))
  knots <- unique(distinct[1 + ((length(distinct) - 1) * (seq_len(knot_count) - 1)) %/% (knot_count - 1)])
  at <- function(points) apply(diag(length(knots)), 2, function(unit) approx(knots, unit, as.numeric(points), rule = 2)$y)
  columns <- at(values)
  weights <- head(c(8, 4, 2, 1), length(knots) - 1)
  ranks <- (rank(values) - 0.5) / n
  waves <- cos(pi * outer(seq_along(weights), ranks))
  questions <- (waves - rowMeans(waves)) %*% columns / n
  list(place = place, at = at, columns = columns, questions = questions, weights = weights, ranks = ranks)
}

curves <- setNames(Map(curve_of, covariate_places, knot_counts), covariates)
levels_of <- function(shown) 1 * outer(shown, seq_along(keys), "==")
shared <- do.call(cbind, lapply(curves, `[[`, "columns"))
personal <- cbind(rep(1, n), if (signal_place) ratings[[signal_place]])
# From the most personal coefficients to none.
fits_of <- function(...) {
  x <- cbind(levels_of(shown), ...)
  lapply(ncol(personal):0, function(k) regression(x, outcome, person, item, personal[, seq_len(k), drop = FALSE]))
}
with_holm <- function(tests) cbind(tests, p_holm = p.adjust(tests$p_value, "holm"))

if (length(curves)) {
  parts <- if (own_curves) seq_along(keys) else 1
  fits <- fits_of(do.call(cbind, lapply(parts, function(part) shared * (!own_curves | shown == part))))
  widths <- sapply(curves, function(curve) ncol(curve$columns))
  questions <- function(i, part) {
    contrasts <- matrix(0, length(curves[[i]]$weights), length(keys) + length(parts) * ncol(shared))
    before <- length(keys) + (part - 1) * ncol(shared) + sum(widths[seq_len(i - 1)])
    contrasts[, before + seq_len(widths[i])] <- curves[[i]]$questions
    contrasts
  }
  tests <- function(part, contrasts) {
    p_value <- sapply(seq_along(curves), function(i) test(fits, contrasts(i), curves[[i]]$weights))
    with_holm(data.frame(covariate = covariates, condition = if (own_curves) keys[part] else "", p_value))
  }
  report(stacked(parts, function(part) tests(part, function(i) questions(i, part))), "verdicts")
  if (own_curves) {
    gap <- function(part) function(i) questions(i, part) - questions(i, 1)
    report(stacked(parts[-1], function(part) tests(part, gap(part))), "differences")
  }
}

if (length(interacting)) {
  centred <- function(names) sapply(names, function(name) curves[[name]]$ranks - 0.5)
  products <- centred(interacting) * centred(partners)
  contrasts <- cbind(matrix(0, ncol(products), length(keys) + ncol(shared)), diag(ncol(products)))
  p_value <- estimate(most_precise(fits_of(shared, products), contrasts), contrasts)$p
  report(with_holm(data.frame(covariate = interacting, partner = partners, p_value)), "interactions")
}
