# The estimator behind every test: least squares, with errors clustered by participant and by item by the
# jackknife, and Satterthwaite's degrees of freedom.
numbered <- function(group) match(group, unique(group))
stacked <- function(values, f) do.call(rbind, lapply(unname(values), f))
report <- function(table, name) {
  cat("\n", name, "\n", sep = "")
  print(table, digits = 4, row.names = FALSE)
  write.csv(table, file.path(folder, paste0("r-", name, ".csv")), row.names = FALSE, na = "")
}

# Each participant has a coefficient of their own on each column of `personal`.
regression <- function(x, y, person, item, personal = matrix(0, length(y), 0)) {
  person <- numbered(person)
  table <- cbind(personal, x, y)
  for (i in seq_len(ncol(personal))) {
    column <- table[, 1]
    sizes <- rowsum(column^2, person)[, 1]
    slopes <- rowsum(column * table, person) / ifelse(sizes > 1e-9, sizes, Inf)
    table <- (table - column * slopes[person, , drop = FALSE])[, -1, drop = FALSE]
  }
  x <- table[, -ncol(table), drop = FALSE]
  y <- table[, ncol(table)]
  spectrum <- eigen(crossprod(x), symmetric = TRUE)
  kept <- spectrum$values > 1e-9 * length(y)
  known <- spectrum$vectors[, kept, drop = FALSE]
  whitening <- sweep(known, 2, sqrt(spectrum$values[kept]), "/")
  z <- x %*% whitening
  unexplained <- function(values) drop(values - z %*% crossprod(z, values))
  residuals <- unexplained(y)
  jackknife <- function(group, residuals) {
    if (!any(kept)) return(matrix(0, max(group), 0))
    moves <- stacked(split(seq_along(y), group), function(rows) {
      own <- z[rows, , drop = FALSE]
      drop(solve(diag(1 + 1e-6, ncol(z)) - crossprod(own), crossprod(own, residuals[rows])))
    })
    moves * sqrt(1 - 1 / nrow(moves))
  }
  fit <- list(
    known = known, whitening = whitening, z = z, coefficients = crossprod(z, y), person = person,
    least_error = 1e-9 * (if (any(y != 0)) max(abs(y)) else 1)
  )
  if (is.null(item)) return(c(fit, list(by_person = jackknife(person, residuals))))
  item <- numbered(item)
  pair <- numbered(paste(person, item))
  # A group's mean residual cancels out of a contrast wholly if all partners met it, and hardly if few did.
  main_effects <- function(group, partner) {
    unexplained(tabulate(group[!duplicated(pair)])[group] / max(partner) * ave(residuals, group))
  }
  item_effects <- main_effects(item, person)
  person_effects <- main_effects(person, item)
  c(fit, list(
    item = item, pair = pair, noise = residuals - item_effects - person_effects,
    by_person = jackknife(person, residuals - item_effects), by_item = jackknife(item, residuals - person_effects)
  ))
}

is_estimable <- function(fit, contrasts) apply(abs(contrasts - contrasts %*% tcrossprod(fit$known)), 1, max) < 1e-6
row_weights <- function(fit, contrasts) fit$z %*% t(contrasts %*% fit$whitening)
effective_number <- function(weights, group) colSums(weights^2)^2 / pmax(colSums(rowsum(weights^2, group)^2), 1e-300)

estimate <- function(fit, contrasts, if_constant = NA) {
  whitened <- t(contrasts %*% fit$whitening)
  weights <- row_weights(fit, contrasts)
  variance <- by_people <- colSums((fit$by_person %*% whitened)^2)
  df <- least_df <- effective_number(weights, fit$person) - 1
  if (!is.null(fit$item)) {
    noise <- colSums(rowsum(weights * fit$noise / (1 + 1e-6 - rowSums(fit$z^2)), fit$pair)^2)
    by_items <- pmax(colSums((fit$by_item %*% whitened)^2), noise)
    variance <- by_people + by_items - noise
    item_df <- (effective_number(weights, fit$item) - 1) * (max(fit$item) >= 5)
    least_df <- pmin(df, item_df)
    df <- pmax(least_df, pmin(variance^2 / (by_people^2 / df + by_items^2 / item_df), df), na.rm = TRUE)
  }
  is_constant <- sqrt(variance) <= fit$least_error
  se <- ifelse(is_constant, if_constant, sqrt(variance))
  value <- ifelse(is_estimable(fit, contrasts), drop(crossprod(fit$coefficients, whitened)), NA)
  df <- ifelse(!is.na(value) & !is.na(se) & least_df >= 1.5, ifelse(is_constant, least_df, df), NA)
  list(
    value = value, se = se, df = df, p = 2 * pt(-abs(value) / se, df),
    moves = rbind(fit$by_person, fit$by_item) %*% whitened
  )
}
