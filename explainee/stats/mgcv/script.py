"""analysis.R and its data. The engine runs this very script, so the export cannot drift from the report."""

import re

from explainee.errors import InputError
from explainee.files import csv_text
from explainee.files.output import r_string
from explainee.stats.frame import ModelFrame, Term

SCRIPT, DATA = "analysis.R", "analysis-data.csv"

_SCRIPT = """\
# The ordinal GAMM of an Explainee report. Run it with: Rscript analysis.R
# {data} holds the {count} ratings that are left after the report's exclusions.
{remarks}library(mgcv)

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
folder <- if (length(script)) dirname(gsub("~+~", " ", script, fixed = TRUE)) else "."
ratings <- read.csv(
  file.path(folder, "{data}"),
  colClasses = "character", na.strings = character(), encoding = "UTF-8"
)

# The reference level is the preferred one if it occurs, and otherwise the most frequent.
as_factor <- function(cells, preferred = NULL) {{
  # The file guards text such as "=" from spreadsheets with an apostrophe.
  cells <- sub("^'('*[[:space:]]*[=+@-])", "\\\\1", cells)
  levels <- unique(cells)
  reference <- c(intersect(preferred, levels), levels[which.max(tabulate(match(cells, levels)))])[1]
  factor(cells, levels = unique(c(reference, levels)))
}}
{conversions}
# The categories are the points of the scale that somebody used.
ratings$category <- match(ratings${rating}, c({scale_points}))

model <- bam(
  category ~
    {formula},
  data = ratings, family = ocat(R = {categories}), method = "fREML", discrete = TRUE, select = TRUE
)
# Random intercepts make X'WX singular, and the rows of its pivoted Cholesky factor beyond the rank are
# then meaningless (see ?chol). bam keeps them, which spoils the tests of a study with few participants.
rank <- attr(model$R, "rank")
if (!is.null(rank)) model$R[-seq_len(rank), ] <- 0
results <- summary(model)
cut_points <- model$family$getTheta(TRUE)

parametric <- as.data.frame(results$pTerms.table)
smooth <- as.data.frame(results$s.table)
chi_squared <- c(results$pTerms.chi.sq, results$chi.sq)
reference_df <- c(parametric$df, smooth$Ref.df)
term_table <- data.frame(
  term = c(rownames(parametric), rownames(smooth)),
  edf = c(parametric$df, smooth$edf),
  statistic = unname(chi_squared / ifelse(reference_df > 0, reference_df, 1)),
  p_value = c(parametric$`p-value`, smooth$`p-value`)
)
term_table$p_holm <- p.adjust(term_table$p_value, "holm")

options(width = 160)
print(results)
cat("\\nCut points:", format(cut_points, digits = 6), "\\n\\n")
print(term_table, digits = 5, row.names = FALSE, right = FALSE)
"""
_SIMULATED = "# SIMULATED DATA: no person gave these ratings.\n"
_BUILTIN = """\
# The report's numbers are the built-in engine's. mgcv's estimates are close to them, and its p-values
# of smooths are smaller, because it does not allow for the choice of smoothness.
"""


def script_files(frame: ModelFrame, *, engine: str = "mgcv", simulated: bool = False) -> dict[str, bytes]:
    """No text from the ratings enters the code: R reads all of it from the data file."""
    rows = frame.rows
    if unfit := [name for name in rows if not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name)]:
        raise InputError(f"R cannot have a column named {unfit[0]!r}. Use letters, digits and underscores.")
    script = _SCRIPT.format(
        data=DATA,
        count=f"{len(rows):,}",
        remarks=(_SIMULATED if simulated else "") + ("" if engine == "mgcv" else _BUILTIN),
        conversions="\n".join(f"ratings${name} <- {_conversion(frame, name)}" for name in rows),
        rating=frame.specification.outcomes[0].column,
        scale_points=", ".join(map(str, frame.scale_points)),
        formula=" +\n    ".join(dict.fromkeys(map(_formula_term, frame.terms))),
        categories=len(frame.scale_points),
    )
    data = rows.assign(simulated=True) if simulated else rows
    return {SCRIPT: script.encode(), DATA: csv_text(data).encode()}


def _conversion(frame: ModelFrame, column: str) -> str:
    if frame.rows[column].dtype != "category":
        return f"as.numeric(ratings${column})"
    if column == frame.specification.condition.column and frame.specification.baseline:
        return f"as_factor(ratings${column}, {r_string(frame.specification.baseline)})"
    return f"as_factor(ratings${column})"


def _formula_term(term: Term) -> str:
    """The terms of a covariate in the several conditions are one `by` term to mgcv."""
    if term.parametric:
        return term.label
    arguments = [*term.covariates, 'bs = "re"' if term.kind == "random" else f"k = {term.k}"]
    if term.condition is not None:
        arguments.append(f"by = {term.by}")
    return f"{'ti' if term.kind == 'interaction' else 's'}({', '.join(arguments)})"
