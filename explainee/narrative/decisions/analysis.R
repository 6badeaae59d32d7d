# Repeats the measures and tests of a decision study in base R. Run it in this folder: Rscript analysis.R
answers <- read.csv("data/ratings.csv", colClasses = c(
  worker_id = "character", item_id = "character", exclusion_reason = "character"
), na.strings = character(0))
answers <- answers[answers$exclusion_reason == "", ]
conditions <- intersect(c("prediction", "graphic", "text", "both"), answers$condition)

# Every measure is a ratio of sums: its numerator and its denominator for each answer.
ratios <- with(answers, {
  agreed <- acted == advised_to_act
  right <- advised_to_act == should_act
  list(
    accuracy = cbind(acted == should_act, 1),
    precision = cbind(acted * should_act, acted),
    recall = cbind(acted * should_act, should_act),
    f1 = cbind(2 * acted * should_act, acted + should_act),
    mean_return = cbind(acted * return_if_acted, 1),
    agreement = cbind(agreed, 1),
    followed_right_advice = cbind(agreed * right, right),
    rejected_wrong_advice = cbind((1 - agreed) * (1 - right), 1 - right),
    helpfulness = cbind(helped, 1),
    satisfaction = cbind(satisfaction, 1)
  )
})

part <- function(measure, condition) {
  ratio <- ratios[[measure]] * (answers$condition == condition)
  value <- sum(ratio[, 1]) / sum(ratio[, 2])
  rows <- ratio[, 2] > 0
  list(
    value = value, rows = rows, influence = (ratio[, 1] - value * ratio[, 2]) / sum(ratio[, 2]),
    clusters = min(length(unique(answers$worker_id[rows])), length(unique(answers$item_id[rows])))
  )
}

# Clustered by participant and by item, and never below either one-way variance.
variance <- function(influence, rows) {
  by <- function(group) {
    totals <- rowsum(influence[rows], group[rows])
    sum(totals^2) * length(totals) / (length(totals) - 1)
  }
  one_way <- c(by(answers$worker_id), by(answers$item_id))
  max(one_way, sum(one_way) - by(paste(answers$worker_id, answers$item_id)))
}

estimate <- function(measure, condition) {
  x <- part(measure, condition)
  bounds <- c(NA, NA)
  if (x$clusters >= 5) {
    v <- variance(x$influence, x$rows)
    t <- qt(0.975, x$clusters - 1)
    if (measure %in% c("mean_return", "satisfaction")) {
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
measures <- stacked(names(ratios), function(m) stacked(conditions, function(c) estimate(m, c)))
print(measures, digits = 3)
write.csv(measures, "r-measures.csv", row.names = FALSE)
if (length(conditions) > 1) {
  comparisons <- stacked(names(ratios), function(m) {
    tests <- stacked(combn(conditions, 2, simplify = FALSE), function(pair) compare(m, pair[1], pair[2]))
    cbind(tests, p_holm = p.adjust(tests$p_value, "holm"))
  })
  print(comparisons, digits = 3)
  write.csv(comparisons, "r-comparisons.csv", row.names = FALSE)
}
