# Each choice counts twice, once for either side. A further question counts for the left one.
for_left <- for_right <- answers[answers[["preferred"]] != "", ]
left <- for_left[["left"]]
right <- for_left[["right"]]
left_won <- as.numeric(for_left[["preferred"]] == "left")
for_left[c("competitor", "win_share")] <- list(left, left_won)
for_right[c("competitor", "win_share")] <- list(right, 1 - left_won)
for (name in questions) for_right[[name]] <- NA
answers <- rbind(for_left, for_right)
