# A question that is called like one of the task's own measures gets another name.
for (i in seq_along(questions)) answers[[questions[i]]] <- answers[[question_columns[i]]]
