# People with advice, against people alone and against the model. All these tests are one family.
teams <- setdiff(conditions, unadvised)
if (length(teams) > 0) {
  report(with_holm(stacked(teams, function(condition) {
    alone_in <- if (condition %in% also_alone) condition else unadvised
    rivals <- list(model = part("model_accuracy", condition))
    if (length(alone_in) > 0) rivals <- c(list(alone = part("accuracy_alone", alone_in)), rivals)
    stacked(names(rivals), function(against) {
      data.frame(condition, against, against_zero(between(rivals[[against]], part("accuracy", condition))))
    })
  })), "team")
}
