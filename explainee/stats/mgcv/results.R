# Runs after analysis.R, and gathers what the report needs as plain numbers.

term_basis <- function(smooth, grid) {
  if (smooth$by != "NA") grid[[smooth$by]] <- factor(smooth$by.level, levels(ratings[[smooth$by]]))
  PredictMat(smooth, grid)
}

# grids: for each smooth, in the model's order, a list of covariate values. Empty for a random effect.
gather <- function(grids) {
  parametric_terms <- seq_len(nrow(parametric))
  numbers <- list(
    coefficients = coef(model),
    covariance = model$Vp,
    cut_points = cut_points,
    scale = model$sig2,
    linear_predictor = model$linear.predictors,
    first = c(match(parametric_terms, model$assign), sapply(model$smooth, `[[`, "first.para")),
    edf = term_table$edf,
    reference_df = reference_df,
    statistic = chi_squared,
    p_value = term_table$p_value,
    converged = all(model$iter < model$control$maxit)
  )
  for (i in which(lengths(grids) > 0)) {
    numbers[[paste0("basis", nrow(parametric) + i - 1)]] <- term_basis(model$smooth[[i]], data.frame(grids[[i]]))
  }
  lapply(numbers, function(values) as.numeric(unlist(values)))
}
