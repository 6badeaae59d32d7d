# Bradley-Terry. Each condition also draws once with an imaginary one of strength 0.
choices <- answers[numbers$on_left == 1 & !is.na(numbers$won), ]
won <- as.numeric(choices$won)
count <- length(conditions)
sides <- outer(choices$condition, conditions, "==") - outer(choices$rival, conditions, "==")
design <- rbind(sides, diag(count))
fit <- glm.fit(design, c(won, rep(0.5, count)), family = quasibinomial(), control = list(epsilon = 1e-14))
variances <- fit$fitted.values * (1 - fit$fitted.values)
centring <- diag(count) - 1 / count
least <- sqrt(diag(centring %*% solve(crossprod(design * variances, design), centring)))
roots <- sqrt(variances[seq_along(won)])
last_step <- regression(sides * roots, (won - fit$fitted.values[seq_along(won)]) / roots, choices$participant, choices[["item"]])
found <- estimate(last_step, centring, least)
strength <- drop(centring %*% fit$coefficients)
margin <- qt(0.975, found$df) * pmax(found$se, least)
ranking <- data.frame(condition = conditions, strength, lower = strength - margin, upper = strength + margin)
report(ranking[order(-round(strength, 9)), ], "ranking")
