answers <- cells[startsWith(names(cells), "input.")]
names(answers) <- sub("input.", "", names(answers), fixed = TRUE)
adjusters <- list()

# The functions that a measure's formula may use. What is not finite counts as blank.
finite <- function(values) ifelse(is.finite(values), values, NA)
same <- function(one, other) as.numeric(one == other)
where <- function(values, holds) ifelse(holds %in% 1, values, NA)
first_of <- function(values, otherwise) ifelse(is.na(values), otherwise, values)
clip <- function(values, least, most) pmin(pmax(finite(values), least), most)
median <- function(values) stats::median(values, na.rm = TRUE)
max_in_condition <- function(values) ave(values, answers$condition, FUN = max)
numbers <- lapply(answers, function(column) suppressWarnings(as.numeric(column)))
evaluate <- function(formula) rep_len(finite(eval(formula, numbers)), nrow(answers))

# The answers that count towards a measure. Some measures have one value for a participant in a condition.
observations <- function(measure, axes) {
  groups <- unique(c("participant", "condition", sapply(axes, `[[`, "column")))
  table <- answers[c(groups, if (!measure$by_participant) intersect("item", names(answers)))]
  table$row <- seq_len(nrow(table))
  table$value <- where(evaluate(measure$formula), evaluate(measure$among))
  table$weight <- evaluate(measure$weight)
  counts <- !is.na(table$value) & !is.na(table$weight) & table$weight > 0
  for (axis in axes) counts <- counts & (is.null(axis$levels) | table[[axis$column]] %in% axis$levels)
  table <- table[counts, ]
  if (!measure$by_participant || nrow(table) == 0) return(table)
  against <- if (measure$kind == "tracking") evaluate(measure$against)
  stacked(split(table, do.call(paste, lapply(table[groups], numbered))), function(own) {
    value <- mean(own$value)
    # Tracking is a rank correlation. Somebody who always gives one rating counts as 0.
    if (measure$kind == "tracking") {
      if (nrow(own) < 3 || sd(against[own$row]) == 0) return(NULL)
      value <- if (sd(own$value) > 0) cor(against[own$row], own$value, method = "spearman") else 0
    }
    replace(own[1, ], "value", value)
  })
}

cell_columns <- function(table, axes) {
  columns <- lapply(axes, function(axis) {
    values <- table[[axis$column]]
    if (is.null(axis$levels)) cbind(rep(1, length(values)), as.numeric(values)) else 1 * outer(values, axis$levels, "==")
  })
  Reduce(function(one, other) do.call(cbind, lapply(seq_len(ncol(one)), function(i) one[, i] * other)), columns)
}

block_diagonal <- function(blocks) Reduce(function(one, other) {
  rbind(cbind(one, matrix(0, nrow(one), ncol(other))), cbind(matrix(0, nrow(other), ncol(one)), other))
}, blocks)

# Each row of `weights` is a test: a weighted sum of the measures' means in the cells that the axes form.
tested <- function(parts, axes, weights) {
  tables <- lapply(parts, observations, axes)
  table <- do.call(rbind, tables)
  if (is.null(table) || nrow(table) == 0) return(NULL)
  design <- block_diagonal(lapply(tables, cell_columns, axes))
  curves <- adjusters[!names(adjusters) %in% sapply(axes, `[[`, "name")]
  if (parts[[1]]$by_participant || !parts[[1]]$is_adjusted) curves <- list()
  curves <- do.call(cbind, c(list(matrix(0, nrow(answers), 0)), curves))
  covariates <- block_diagonal(lapply(tables, function(own) scale(curves[own$row, , drop = FALSE], scale = FALSE)))
  roots <- sqrt(table$weight)
  fit <- regression(roots * cbind(design, covariates), roots * table$value, table$participant, table[["item"]])

  distinct <- function(group, cells) length(unique(group[rowSums(design[, cells, drop = FALSE] != 0) > 0]))
  items <- if (is.null(table[["item"]])) table$participant else table$item
  clusters <- sapply(seq_len(ncol(design)), function(i) min(distinct(table$participant, i), distinct(items, i)))
  # Where a share does not vary at all, each cluster counts as one coin toss.
  toss <- switch(parts[[1]]$kind, share = 0.25, "head to head" = 1, NA)
  contrasts <- cbind(weights, matrix(0, nrow(weights), ncol(covariates)))
  found <- estimate(fit, contrasts, drop(sqrt(toss * weights^2 %*% (1 / pmax(clusters, 1)))))
  fewest <- apply(weights, 1, function(w) min(distinct(items, w > 0), if (any(w < 0)) distinct(items, w < 0)))
  df <- ifelse(is.null(table[["item"]]) | fewest >= 5, found$df, NA)
  data.frame(
    value = found$value, se = ifelse(is.na(df), NA, found$se), df,
    n = drop((weights > 0) %*% colSums(design != 0)), clusters = drop((weights > 0) %*% clusters)
  )
}

tables <- list()
add <- function(name, labels, parts, axes, weights) {
  found <- tested(parts, axes, weights)
  if (is.null(found)) found <- data.frame(value = NA_real_, se = NA_real_, df = NA_real_, n = 0, clusters = 0)
  critical <- qt(0.975, found$df)
  value <- found$value
  bounds <- data.frame(lower = value - critical * found$se, upper = value + critical * found$se)
  rows <- data.frame(difference = value, bounds, p_value = 2 * pt(-abs(value) / found$se, found$df), found[2:3])
  if (endsWith(name, "measures")) {
    if (parts[[1]]$kind == "tracking") bounds[] <- lapply(bounds, clip, -1, 1)
    if (parts[[1]]$kind == "share" && length(parts) == 1) { # Wilson's interval at the effective sample size
      value <- clip(round(value, 12), 0, 1)
      variance <- value * (1 - value)
      shrink <- critical^2 / pmin(ifelse(variance > 0, variance / found$se^2, found$clusters), found$n)
      half <- sqrt(shrink * variance + shrink^2 / 4)
      bounds <- data.frame(lower = value + shrink / 2 - half, upper = value + shrink / 2 + half) / (1 + shrink)
    }
    rows <- data.frame(estimate = value, bounds)
  }
  tables[[name]] <<- rbind(tables[[name]], cbind(labels, rows))
}

# Holm's adjustment, within the tests that agree in the columns `by`.
adjust <- function(name, by) {
  table <- tables[[name]]
  if (is.null(table)) return(invisible())
  family <- do.call(paste, c(list(rep("", nrow(table))), lapply(table[by], numbered)))
  tables[[name]]$p_holm <<- ave(table$p_value, family, FUN = function(p) p.adjust(p, "holm"))
}

# A planned test that could not be made still counts towards the size of its family.
as_planned <- function(name, rows, size) {
  planned <- tables[[name]][rows, names(tables[[name]]) != "p_holm"]
  tables$planned <<- cbind(planned, p_planned = p.adjust(planned$p_value, "holm", n = size))
}
