answers <- read.csv(
  "data/ratings.csv",
  colClasses = "character", na.strings = character(), check.names = FALSE, encoding = "UTF-8"
)
names(answers) <- gsub("[[:space:]_-]+", "_", tolower(trimws(names(answers))))
# The file guards text such as "=" from spreadsheets with an apostrophe.
answers[] <- lapply(answers, function(cells) trimws(sub("^'('*[[:space:]]*[=+@-])", "\\1", cells)))
if ("exclusion_reason" %in% names(answers)) answers <- answers[answers$exclusion_reason == "", ]
participant <- answers[[roles[1]]]
item <- answers[[roles[2]]]
shown <- answers[[roles[3]]]

as_number <- function(cells) {
  cells[tolower(cells) %in% c("true", "yes", "wahr")] <- 1
  cells[tolower(cells) %in% c("false", "no", "falsch")] <- 0
  suppressWarnings(as.numeric(cells))
}
answers[inputs] <- lapply(answers[inputs], as_number)
for (i in seq_along(derived)) answers[[derived[i]]] <- as.numeric(eval(str2lang(formulas[i]), answers))

# Every measure is a ratio of sums: its numerator and its denominator for each answer. A blank does not count.
ratios <- setNames(nm = outcomes, Map(function(numerator, denominator) {
  ratio <- cbind(answers[[numerator]], if (denominator == "") 1 else answers[[denominator]])
  ratio[is.na(rowSums(ratio)), ] <- 0
  ratio
}, numerators, denominators))

part <- function(measure, condition) {
  ratio <- ratios[[measure]] * (shown == condition)
  value <- sum(ratio[, 1]) / sum(ratio[, 2])
  rows <- ratio[, 2] > 0
  list(
    value = value, rows = rows, influence = (ratio[, 1] - value * ratio[, 2]) / sum(ratio[, 2]),
    clusters = min(length(unique(participant[rows])), length(unique(item[rows])))
  )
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

estimate <- function(measure, condition) {
  x <- part(measure, condition)
  bounds <- c(NA, NA)
  if (x$clusters >= 5) {
    v <- variance(x$influence, x$rows)
    t <- qt(0.975, x$clusters - 1)
    if (!measure %in% shares) {
      bounds <- x$value + c(-t, t) * sqrt(v)
    } else { # Wilson's interval at the effective sample size
      spread <- x$value * (1 - x$value)
      s <- t^2 / min(if (v > 1e-20) spread / v else x$clusters, sum(x$rows))
      bounds <- (x$value + s / 2 + c(-1, 1) * sqrt(s * spread + s^2 / 4)) / (1 + s)
    }
  }
  data.frame(measure, condition, estimate = x$value, low = bounds[1], high = bounds[2])
}

compare <- function(measure, first, second) {
  a <- part(measure, first)
  b <- part(measure, second)
  clusters <- min(a$clusters, b$clusters)
  error <- if (clusters >= 5) sqrt(variance(b$influence - a$influence, a$rows | b$rows)) else 0
  difference <- b$value - a$value
  p_value <- if (error >= 1e-10) 2 * pt(-abs(difference) / error, clusters - 1) else NA
  data.frame(measure, first, second, difference, p_value)
}

stacked <- function(values, f) do.call(rbind, lapply(values, f))
measures <- stacked(outcomes, function(m) stacked(conditions, function(c) estimate(m, c)))
print(measures, digits = 3)
write.csv(measures, "r-measures.csv", row.names = FALSE)
if (length(conditions) > 1) {
  comparisons <- stacked(outcomes, function(m) {
    tests <- stacked(combn(conditions, 2, simplify = FALSE), function(pair) compare(m, pair[1], pair[2]))
    cbind(tests, p_holm = p.adjust(tests$p_value, "holm"))
  })
  print(comparisons, digits = 3)
  write.csv(comparisons, "r-comparisons.csv", row.names = FALSE)
}
