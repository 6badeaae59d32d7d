# From here on, each choice counts once.
participant <- for_left[[roles[1]]]
item <- for_left[[roles[2]]]

pairs <- with_holm(stacked(pairs_of(conditions), function(pair) {
  a_left <- left == pair[1] & right == pair[2]
  x <- ratio_of(ifelse(a_left, left_won, 1 - left_won), 1, a_left | left == pair[2] & right == pair[1])
  bounds <- interval(x, TRUE)
  p_value <- NA
  if (x$clusters >= 5) p_value <- 2 * pt(-abs(x$value - 0.5) / sqrt(0.25 / effective_size(x)), x$clusters - 1)
  data.frame(a = pair[1], b = pair[2], a_share = x$value, low = bounds[1], high = bounds[2], p_value)
}))
report(pairs, "pairs")
# As a comparison, a pair's difference is b's share of their meetings minus a's.
comparisons <- rbind(comparisons, with(pairs, data.frame(
  measure = "head_to_head", a, b, difference = 1 - 2 * a_share, low = 1 - 2 * high, high = 1 - 2 * low,
  p_value, p_holm
)))

# Bradley-Terry. Each condition also draws once with an imaginary one of strength 0.
count <- length(conditions)
sides <- outer(left, conditions, "==") - outer(right, conditions, "==")
design <- rbind(sides, diag(count))
fit <- glm.fit(design, c(left_won, rep(0.5, count)), family = quasibinomial(), control = list(epsilon = 1e-14))
expected <- fit$fitted.values
centring <- diag(count) - 1 / count
sensitivity <- solve(crossprod(design * expected * (1 - expected), design), centring)
influences <- (sides * (left_won - expected[seq_along(left_won)])) %*% sensitivity
ranking <- stacked(seq_len(count), function(i) {
  rows <- sides[, i] != 0
  clusters <- min(length(unique(participant[rows])), length(unique(item[rows])))
  margin <- NA
  if (clusters >= 5) {
    v <- max(variance(influences[, i], TRUE), (centring %*% sensitivity)[i, i])
    margin <- qt(0.975, clusters - 1) * sqrt(v)
  }
  strength <- (centring %*% fit$coefficients)[i]
  data.frame(condition = conditions[i], strength, low = strength - margin, high = strength + margin)
})
report(ranking[order(-round(ranking$strength, 9)), ], "ranking")
