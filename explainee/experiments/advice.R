if (!"first_answer" %in% names(answers)) answers$first_answer <- ""
equal <- function(one, other) {
  ifelse(answers[[one]] == "" | answers[[other]] == "", NA, as.numeric(answers[[one]] == answers[[other]]))
}
only <- function(values, counts) ifelse(counts %in% TRUE, values, NA)

advised <- answers[["advised"]] %in% 1
first_right <- equal("first_answer", "truth")
final_right <- equal("final_answer", "truth")
model_right <- equal("prediction", "truth")
followed <- only(equal("final_answer", "prediction"), advised)
accuracy <- only(final_right, advised | answers[[roles[3]]] %in% unadvised)

answers$accuracy_alone <- ifelse(is.na(first_right), only(final_right, !advised), first_right)
answers$model_accuracy <- only(model_right, !is.na(accuracy))
answers$accuracy <- accuracy
answers$accuracy_gain <- only(accuracy, advised) # `part` subtracts accuracy_alone
answers$followed_wrong_advice <- only(followed, model_right == 0)
answers$rejected_right_advice <- 1 - only(followed, model_right == 1)
answers$switched <- 1 - only(equal("first_answer", "final_answer"), advised)
answers$switched_to_model <- only(followed, equal("first_answer", "prediction") == 0)
