# The planned comparisons. One that could not be tested still counts towards the size of their family.
is_planned <- function(measure, a, b) {
  measure == primary && any(planned_a == a & planned_b == b | planned_a == b & planned_b == a)
}
planned <- comparisons[as.logical(Map(is_planned, comparisons$measure, comparisons$a, comparisons$b)), ]
if (NROW(planned) > 0) {
  planned$p_holm <- NULL
  planned$p_planned <- p.adjust(planned$p_value, "holm", n = length(planned_a))
  report(planned, "planned")
}
