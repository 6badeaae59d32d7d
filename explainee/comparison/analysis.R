participant <- answers[[roles[1]]]
item <- answers[[roles[2]]]
shown <- answers[[roles[3]]]

# Every measure is a ratio of sums: its numerator and its denominator for each answer. A blank does not count.
ratio_of <- function(numerator, denominator, rows) {
  ratio <- cbind(numerator, denominator) * rows
  ratio[is.na(rowSums(ratio)), ] <- 0
  value <- sum(ratio[, 1]) / sum(ratio[, 2])
  rows <- ratio[, 2] > 0
  list(
    value = value, rows = rows, influence = (ratio[, 1] - value * ratio[, 2]) / sum(ratio[, 2]),
    clusters = min(length(unique(participant[rows])), length(unique(item[rows])))
  )
}

contrast <- function(parts, weights) {
  weighted <- function(field) Reduce(`+`, Map(function(x, weight) weight * x[[field]], parts, weights))
  list(
    value = weighted("value"), rows = Reduce(`|`, lapply(parts, `[[`, "rows")),
    influence = weighted("influence"), clusters = min(sapply(parts, `[[`, "clusters"))
  )
}
between <- function(first, second) contrast(list(second, first), c(1, -1))

# A measure in one or several conditions. A change has another measure subtracted.
part <- function(measure, keys) {
  i <- match(measure, measured)
  denominator <- if (denominators[i] == "") 1 else answers[[denominators[i]]]
  x <- ratio_of(answers[[numerators[i]]], denominator, shown %in% keys)
  if (subtracted[i] == "") x else between(part(subtracted[i], keys), x)
}

# Clustered by participant and by item, and never below either one-way variance.
variance <- function(influence, rows) {
  by <- function(group) {
    totals <- rowsum(influence[rows], group[rows])
    sum(totals^2) * length(totals) / (length(totals) - 1)
  }
  one_way <- c(by(participant), by(item))
  max(one_way, sum(one_way) - by(paste(participant, item)))
}

effective_size <- function(x) {
  v <- variance(x$influence, x$rows)
  min(if (v > 1e-20) x$value * (1 - x$value) / v else x$clusters, sum(x$rows))
}

interval <- function(x, is_share) {
  if (x$clusters < 5) return(c(NA, NA))
  t <- qt(0.975, x$clusters - 1)
  if (!is_share) return(x$value + c(-t, t) * sqrt(variance(x$influence, x$rows)))
  s <- t^2 / effective_size(x) # Wilson's interval
  (x$value + s / 2 + c(-1, 1) * sqrt(s * x$value * (1 - x$value) + s^2 / 4)) / (1 + s)
}

against_zero <- function(x) {
  error <- if (x$clusters >= 5) sqrt(variance(x$influence, x$rows)) else 0
  if (error < 1e-10) return(data.frame(difference = x$value, low = NA, high = NA, p_value = NA))
  bounds <- interval(x, FALSE)
  p_value <- 2 * pt(-abs(x$value) / error, x$clusters - 1)
  data.frame(difference = x$value, low = bounds[1], high = bounds[2], p_value)
}

level_of <- function(measure, condition) {
  x <- part(measure, condition)
  is_change <- subtracted[match(measure, measured)] != ""
  bounds <- if (is_change) unname(unlist(against_zero(x)[2:3])) else interval(x, measure %in% shares)
  data.frame(measure, condition, estimate = x$value, low = bounds[1], high = bounds[2])
}

stacked <- function(values, f) do.call(rbind, lapply(values, f))
pairs_of <- function(values) combn(values, 2, simplify = FALSE)
with_holm <- function(tests) cbind(tests, p_holm = p.adjust(tests$p_value, "holm"))
report <- function(table, name) {
  print(table, digits = 3)
  write.csv(table, paste0("r-", name, ".csv"), row.names = FALSE)
}

conditions_of <- function(measure) conditions[!paste(measure, "in", conditions) %in% left_out]

report(stacked(measured, function(m) stacked(conditions_of(m), function(c) level_of(m, c))), "measures")
compared <- Filter(function(measure) length(conditions_of(measure)) > 1, compared)
comparisons <- stacked(compared, function(measure) {
  with_holm(stacked(pairs_of(conditions_of(measure)), function(pair) {
    test <- against_zero(between(part(measure, pair[1]), part(measure, pair[2])))
    data.frame(measure, a = pair[1], b = pair[2], test)
  }))
})
if (length(compared) > 0) {
  report(setNames(comparisons, replace(names(comparisons), 2:3, pair_columns)), "comparisons")
}
