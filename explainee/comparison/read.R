answers <- read.csv(
  "data/ratings.csv",
  colClasses = "character", na.strings = character(), check.names = FALSE, encoding = "UTF-8"
)
names(answers) <- gsub("[[:space:]_-]+", "_", tolower(trimws(names(answers))))
# The file guards text such as "=" from spreadsheets with an apostrophe.
answers[] <- lapply(answers, function(cells) trimws(sub("^'('*[[:space:]]*[=+@-])", "\\1", cells)))
if ("exclusion_reason" %in% names(answers)) answers <- answers[answers$exclusion_reason == "", ]

as_number <- function(cells) {
  cells[tolower(cells) %in% c("true", "yes", "wahr")] <- 1
  cells[tolower(cells) %in% c("false", "no", "falsch")] <- 0
  suppressWarnings(as.numeric(cells))
}
answers[inputs] <- lapply(answers[inputs], as_number)
# A question that is called like one of the task's own measures gets another name.
for (i in seq_along(questions)) answers[[questions[i]]] <- answers[[question_columns[i]]]
for (i in seq_along(derived)) answers[[derived[i]]] <- as.numeric(eval(str2lang(formulas[i]), answers))
