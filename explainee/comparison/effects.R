# Two crossed factors. A main effect counts each level of the other factor alike.
cell <- function(measure, row, column) part(measure, crossed[row_levels == row & column_levels == column])
mean_of <- function(parts) contrast(parts, rep(1 / length(parts), length(parts)))

main_effect <- function(measure, effect, own_levels, other_levels, cell_at) {
  margin <- function(own) mean_of(lapply(unique(other_levels), function(other) cell_at(own, other)))
  with_holm(stacked(pairs_of(unique(own_levels)), function(pair) {
    test <- against_zero(between(margin(pair[1]), margin(pair[2])))
    data.frame(measure, effect, first = pair[1], second = pair[2], at_first = "", at_second = "", test)
  }))
}

interaction_effect <- function(measure) {
  with_holm(stacked(pairs_of(unique(row_levels)), function(pair) {
    gap <- function(column) between(cell(measure, pair[1], column), cell(measure, pair[2], column))
    stacked(pairs_of(unique(column_levels)), function(at) {
      data.frame(
        measure, effect = paste(factors, collapse = ":"), first = pair[1], second = pair[2],
        at_first = at[1], at_second = at[2], against_zero(between(gap(at[1]), gap(at[2])))
      )
    })
  }))
}

report(stacked(outcomes, function(m) {
  rbind(
    main_effect(m, factors[1], row_levels, column_levels, function(row, column) cell(m, row, column)),
    main_effect(m, factors[2], column_levels, row_levels, function(column, row) cell(m, row, column)),
    interaction_effect(m)
  )
}), "effects")
