fits <- tracking_fits(
  answers[["saliency"]], answers[["human_importance_rating"]],
  participant, match(shown, conditions), length(conditions)
)
# Each row of `contrasts` weights the conditions.
tracking_of <- function(contrasts) {
  unknown <- rep(NA, nrow(contrasts))
  found <- if (length(fits)) estimate(fits, contrasts) else list(value = unknown, margin = NA, p = NA)
  with(found, data.frame(difference = value, low = value - margin, high = value + margin, p_value = p))
}

report(with(tracking_of(diag(length(conditions))), data.frame(
  condition = conditions, estimate = difference, lower = pmax(low, -1), upper = pmin(high, 1)
)), "tracking")
if (length(conditions) > 1) {
  comparisons <- rbind(with_holm(stacked(pairs_of(conditions), function(pair) {
    test <- tracking_of(rbind((conditions == pair[2]) - (conditions == pair[1])))
    data.frame(measure = "tracking", a = pair[1], b = pair[2], test)
  })), comparisons)
  report(comparisons, "comparisons")
}
