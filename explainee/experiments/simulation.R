is_before <- rep(FALSE, nrow(answers))
if (length(stage_before) > 0) is_before <- answers[["stage"]] == stage_before
for (name in asked_after) answers[is_before, name] <- NA
answers$accuracy_before <- ifelse(is_before, answers[["guess_right"]], NA)
answers$accuracy <- ifelse(is_before, NA, answers[["guess_right"]])
answers$accuracy_change <- answers[["accuracy"]] # `part` subtracts accuracy_before
