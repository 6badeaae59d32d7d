
# bam fits coefficients and random effects together, which draws the coefficients towards zero. Laplace's
# approximation, as in lme4 and ordinal, also subtracts half the log determinant of the random effects'
# precision from the log likelihood. This is one Newton step on that term. The tests above stay as they are.
laplace_step <- function(model, cut_points, category) {
  blocks <- split(ratings, ceiling(seq_len(nrow(ratings)) / 2000))
  design <- do.call(rbind, lapply(blocks, function(rows) {
    Matrix::Matrix(predict(model, rows, type = "lpmatrix", discrete = FALSE), sparse = TRUE)
  }))
  edges <- c(-Inf, cut_points, Inf)
  lower <- plogis(edges[category] - model$linear.predictors)
  upper <- plogis(edges[category + 1] - model$linear.predictors)
  lower_density <- as.numeric(lower * (1 - lower))
  upper_density <- as.numeric(upper * (1 - upper))

  # The posterior variance of each row's random effects, given all other coefficients.
  random <- Filter(function(term) inherits(term, "random.effect"), model$smooth)
  effects <- design[, unlist(lapply(random, function(term) term$first.para:term$last.para))]
  penalty <- unlist(lapply(random, function(term) model$sp[[term$first.sp]] * diag(term$S[[1]])))
  precision <- Matrix::crossprod(effects * sqrt(lower_density + upper_density)) + Matrix::Diagonal(x = penalty)
  factorised <- Matrix::Cholesky(precision, LDL = FALSE)
  permuted <- Matrix::solve(factorised, Matrix::t(effects), system = "P")
  variance <- Matrix::colSums(Matrix::solve(factorised, permuted, system = "L")^2)

  lower_pull <- as.numeric(variance * lower_density * (1 - 2 * lower) / 2)
  upper_pull <- as.numeric(variance * upper_density * (1 - 2 * upper) / 2)
  step <- model$Vp %*% as.numeric(Matrix::crossprod(design, lower_pull + upper_pull))
  if (length(cut_points) > 1) {
    # All cut points but the first move with the coefficients.
    free <- seq_along(cut_points)[-1]
    is_lower <- outer(category - 1, free, "==")
    is_upper <- outer(category, free, "==")
    densities <- lower_density * is_lower + upper_density * is_upper
    gap_slope <- 1 / expm1(diff(edges)[category])
    widens <- (is_upper - is_lower) * sqrt(gap_slope * (1 + gap_slope))
    cross <- -as.matrix(Matrix::crossprod(design, densities))
    response <- model$Vp %*% cross
    information <- crossprod(widens) + diag(colSums(densities), length(free)) - crossprod(cross, response)
    pull <- -colSums(lower_pull * is_lower + upper_pull * is_upper)
    cut_step <- solve(information, pull - crossprod(cross, step))
    step <- step - response %*% cut_step
    cut_points[free] <- cut_points[free] + cut_step
  }
  list(coefficients = as.numeric(step), predictor = as.numeric(design %*% step), cut_points = cut_points)
}
step <- laplace_step(model, cut_points, as.integer(factor(ratings$category)))
model$coefficients <- model$coefficients + step$coefficients
model$linear.predictors <- model$linear.predictors + step$predictor
cut_points <- step$cut_points
cat("\nThe parametric coefficients, with the random effects integrated out:\n")
print(coef(model)[seq_len(model$nsdf)])
