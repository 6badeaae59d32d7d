
# The report's verdicts, in base R.
outcome <- as.numeric(ratings[[outcome_column]])
n <- length(outcome)
codes <- function(column) if (column %in% names(ratings)) as.integer(ratings[[column]]) else rep(1L, n)
person <- codes(participant_column)
item <- if (length(item_column)) codes(item_column)
shown <- codes(condition_column)
keys <- if (max(shown) > 1) levels(ratings[[condition_column]]) else ""

# A weighted sum of squared normal scores, against a chi-squared distribution with the same three moments.
test <- function(fits, contrasts, weights) {
  found <- estimate(fits, contrasts)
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
curve_of <- function(values, knot_count) {
  if (is.factor(values)) {
    values <- as.integer(values)
    seen <- unique(values)
    counts <- tabulate(match(values, seen))
    usual <- seen[order(-counts)][seq_len(max(2, sum(counts >= max(10, 0.01 * n))))]
    k <- length(usual)
    columns <- 1 * cbind(outer(values, usual, "=="), !values %in% usual)
    return(list(columns = columns, questions = cbind(-1, diag(k - 1), 0), weights = rep(1, k - 1)))
  }
  distinct <- sort(unique(values))
  knots <- unique(distinct[1 + ((length(distinct) - 1) * (seq_len(knot_count) - 1)) %/% (knot_count - 1)])
  columns <- apply(diag(length(knots)), 2, function(unit) approx(knots, unit, values)$y)
  weights <- head(c(8, 4, 2, 1), length(knots) - 1)
  ranks <- (rank(values) - 0.5) / n
  waves <- cos(pi * outer(seq_along(weights), ranks))
  list(columns = columns, questions = (waves - rowMeans(waves)) %*% columns / n, weights = weights, ranks = ranks)
}

curves <- Map(function(name, count) curve_of(ratings[[name]], count), covariates, knot_counts)
levels_of <- function(shown) 1 * outer(shown, seq_along(keys), "==")
shared <- do.call(cbind, lapply(curves, `[[`, "columns"))
personal <- cbind(rep(1, n), if (length(signal)) ratings[[signal]])
fits_of <- function(...) regressions(cbind(levels_of(shown), ...), outcome, person, item, personal)
stacked <- function(values, f) do.call(rbind, lapply(values, f))
with_holm <- function(tests) cbind(tests, p_holm = p.adjust(tests$p_value, "holm"))
report <- function(table, name) {
  cat("\n", name, "\n", sep = "")
  print(table, digits = 4, row.names = FALSE)
  write.csv(table, file.path(folder, paste0("r-", name, ".csv")), row.names = FALSE, na = "")
}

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
  p_value <- estimate(fits_of(shared, products), contrasts)$p
  report(with_holm(data.frame(covariate = interacting, partner = partners, p_value)), "interactions")
}

# b minus a.
pairs_in <- function(fits) {
  with_holm(stacked(combn(length(keys), 2, simplify = FALSE), function(pair) {
    contrast <- matrix(0, 1, nrow(fits[[1]]$known))
    contrast[pair] <- c(-1, 1)
    gap <- estimate(fits, contrast)
    data.frame(
      a = keys[pair[1]], b = keys[pair[2]], difference = gap$value,
      lower = gap$value - gap$margin, upper = gap$value + gap$margin, p_value = gap$p
    )
  }))
}
if (length(keys) > 1) report(pairs_in(fits_of(shared)), "comparisons")

if (length(signal)) {
  fits <- tracking_fits(ratings[[signal]], outcome, person, shown, length(keys))
  if (length(fits)) {
    found <- estimate(fits, diag(length(keys)))
    bounds <- data.frame(lower = pmax(-1, found$value - found$margin), upper = pmin(1, found$value + found$margin))
    report(data.frame(condition = keys, estimate = found$value, bounds), "tracking")
    if (length(keys) > 1) report(pairs_in(fits), "tracking-comparisons")
  }
}
