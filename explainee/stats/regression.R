# Least squares on the outcome's own scale. An estimate's error is how far it moves without one participant
# at a time, plus what leaving out items adds to that.

# Each participant has a coefficient of their own on each column of `personal`.
regression <- function(x, y, person, item, personal) {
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
  coefficients <- crossprod(z, y)
  residuals <- drop(y - z %*% coefficients)
  jackknife <- function(group) {
    moves <- lapply(split(seq_along(y), group), function(rows) {
      own <- z[rows, , drop = FALSE]
      if (any(kept)) drop(solve(diag(1 + 1e-6, ncol(z)) - crossprod(own), crossprod(own, residuals[rows])))
    })
    do.call(rbind, moves) * sqrt(1 - 1 / length(moves))
  }
  list(
    known = known, whitening = whitening, z = z, coefficients = coefficients, residuals = residuals,
    person = person, item = item, least_error = 1e-9 * max(abs(y), 1e-9),
    by_person = jackknife(person), by_item = if (length(item)) jackknife(item)
  )
}

# From the most personal coefficients to none.
regressions <- function(x, y, person, item, personal) {
  lapply(ncol(personal):0, function(k) regression(x, y, person, item, personal[, seq_len(k), drop = FALSE]))
}

can_tell <- function(fit, contrasts) apply(abs(contrasts - contrasts %*% tcrossprod(fit$known)), 1, max) < 1e-6

estimate <- function(fits, contrasts) {
  fit <- fits[[which.max(sapply(fits, function(fit) sum(can_tell(fit, contrasts))))]]
  whitened <- t(contrasts %*% fit$whitening)
  weights <- fit$z %*% whitened
  effective <- function(group) colSums(weights^2)^2 / colSums(rowsum(weights^2, group)^2)
  variance <- colSums((fit$by_person %*% whitened)^2)
  df <- effective(fit$person) - 1
  if (length(fit$item)) {
    pulls <- weights * fit$residuals / (1 + 1e-6 - rowSums(fit$z^2))
    noise <- colSums(rowsum(pulls, paste(fit$person, fit$item))^2)
    variance <- variance + pmax(0, colSums((fit$by_item %*% whitened)^2) - noise)
    df <- pmin(df, effective(fit$item) - 1)
  }
  value <- ifelse(can_tell(fit, contrasts), drop(crossprod(fit$coefficients, whitened)), NA)
  df[is.na(df) | df < 1.5 | sqrt(variance) <= fit$least_error] <- NA
  list(
    value = value, margin = qt(0.975, df) * sqrt(variance), p = 2 * pt(-abs(value) / sqrt(variance), df),
    moves = rbind(fit$by_person, fit$by_item) %*% whitened
  )
}

# Tracking: each participant's rank correlation of rating and score. One who never varies has 0.
# `shown` numbers the conditions from 1 to `count`. NULL if nobody rated enough.
tracking_fits <- function(score, rating, person, shown, count) {
  own <- do.call(rbind, lapply(split(seq_along(score), list(person, shown), drop = TRUE), function(rows) {
    if (length(rows) < 3 || sd(score[rows]) == 0) return(NULL)
    rho <- if (sd(rating[rows]) > 0) cor(score[rows], rating[rows], method = "spearman") else 0
    data.frame(person = person[rows[1]], shown = shown[rows[1]], rho)
  }))
  if (is.null(own)) return(NULL)
  columns <- 1 * outer(own$shown, seq_len(count), "==")
  regressions(columns, own$rho, as.integer(factor(own$person)), NULL, matrix(1, nrow(own)))
}
