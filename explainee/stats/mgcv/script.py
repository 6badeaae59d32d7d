"""The parts of analysis.R that fit the model. The engine runs this very code, so the two agree."""

import re
from collections.abc import Iterator
from pathlib import Path

from explainee.files import csv_text
from explainee.files.output import r_string
from explainee.stats.frame import ModelFrame, Term

SCRIPT, DATA = "analysis.R", "analysis-data.csv"

_OPENING = """\
# Repeats the estimates and tests of an Explainee report. Run it with: Rscript analysis.R
# {data} holds the answers that are left after the report's exclusions.
{remark}
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
folder <- if (length(script)) dirname(gsub("~+~", " ", script, fixed = TRUE)) else "."
cells <- read.csv(
  file.path(folder, "{data}"),
  colClasses = "character", na.strings = character(), check.names = FALSE, encoding = "UTF-8"
)
# The file guards text such as "=" from spreadsheets with an apostrophe.
cells[] <- lapply(cells, function(column) sub("^'('*[[:space:]]*[=+@-])", "\\\\1", column))
options(width = 160)
"""
_READING = """\
# The model's rows are those that have its outcome, which is the first column.
ratings <- setNames(cells[cells[[1]] != "", 1:{width}, drop = FALSE], c({names}))
# The reference level is the preferred one if it occurs, and otherwise the most frequent.
as_factor <- function(cells, preferred = NULL) {{
  levels <- unique(cells)
  reference <- c(intersect(preferred, levels), levels[which.max(tabulate(match(cells, levels)))])[1]
  factor(cells, levels = unique(c(reference, levels)))
}}
{conversions}
"""
_FITTING = """
# The {family} additive mixed model
{remark}library(mgcv)
{response}

model <- {fitter}(
  {outcome} ~
    {formula},
  data = ratings, family = {distribution}, {method}
)
# Random intercepts make X'WX singular, and the rows of its pivoted Cholesky factor beyond the rank are
# then meaningless (see ?chol). bam keeps them, which spoils the tests of a study with few participants.
rank <- attr(model$R, "rank")
if (!is.null(rank)) model$R[-seq_len(rank), ] <- 0
results <- summary(model)
cut_points <- {cut_points}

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
{tests}{laplace}if (length(cut_points) > 1) cat("\\nCut points:", format(cut_points, digits = 6), "\\n\\n")
print(term_table[{shown}], digits = 5, row.names = FALSE, right = FALSE)
"""
_LAPLACE = Path(__file__).with_name("laplace.R")
_SIMULATED = "# SIMULATED DATA: no person gave these ratings.\n"
_BUILTIN = """\
# The report's numbers are the built-in engine's. mgcv's estimates are close to them, and its own p-values
# of smooths are smaller, because it does not allow for the choice of smoothness.
"""
# Words of R's own, and the names of columns that the script adds.
_TAKEN = re.compile(
    "if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA|NA_.*_|category|simulated"
)


def r_names(frame: ModelFrame) -> dict[str, str]:
    """What the script calls each column: by its own name where R allows that, and otherwise by its place."""
    names = {}
    for place, name in enumerate(frame.rows, start=1):
        is_usable = re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name) and not _TAKEN.fullmatch(name)
        names[name] = name if is_usable else f"column.{place}"
    return names


def script_files(frame: ModelFrame) -> dict[str, bytes]:
    """Return what the engine runs: the parts of a report's script that fit the model, and their data."""
    script = opening(simulated=False) + reading(frame) + fitting(frame, engine="mgcv", model_tests=False)
    return {SCRIPT: script.encode(), DATA: csv_text(frame.rows).encode()}


def opening(*, simulated: bool) -> str:
    return _OPENING.format(data=DATA, remark=_SIMULATED if simulated else "")


def reading(frame: ModelFrame) -> str:
    """Return the code that makes the model's variables. R reads all users' text from the data file."""
    names = r_names(frame)
    conversions = "\n".join(_preparation(frame, names))
    return _READING.format(
        width=len(names), names=", ".join(map(r_string, names.values())), conversions=conversions
    )


def fitting(frame: ModelFrame, *, engine: str, model_tests: bool) -> str:
    names = r_names(frame)
    is_penalised = not all(term.parametric for term in frame.terms)
    return _FITTING.format(
        remark="" if engine == "mgcv" else _BUILTIN,
        formula=" +\n    ".join(dict.fromkeys(_formula_term(frame, term, names) for term in frame.terms))
        or "1",
        family=frame.family,
        fitter="bam" if is_penalised else "gam",
        method='method = "fREML", discrete = TRUE, select = TRUE' if is_penalised else 'method = "REML"',
        tests="print(results)\n" if model_tests else "",
        shown="" if model_tests else "1:2",
        laplace=_LAPLACE.read_text(encoding="utf-8") if frame.needs_laplace_step else "",
        **_family_parts(frame, names[frame.specification.outcome.column]),
    )


def _family_parts(frame: ModelFrame, column: str) -> dict[str, str]:
    if frame.family == "continuous":
        return {"response": "", "outcome": column, "distribution": "gaussian()", "cut_points": "numeric()"}
    points = ", ".join(map(str, frame.scale_points))
    response = (
        "# The categories are the points of the scale that somebody used.\n"
        f"ratings$category <- match(ratings${column}, c({points}))"
    )
    if frame.family == "binary":
        return {
            "response": f"{response} - 1",
            "outcome": "category",
            "distribution": "binomial()",
            "cut_points": "0",
        }
    return {
        "response": response,
        "outcome": "category",
        "distribution": f"ocat(R = {len(frame.scale_points)})",
        "cut_points": "model$family$getTheta(TRUE)",
    }


def _preparation(frame: ModelFrame, names: dict[str, str]) -> Iterator[str]:
    """The lines that turn the file's text into the model's variables."""
    for column, name in names.items():
        yield f"ratings${name} <- {_conversion(frame, column, name)}"
    for term in frame.terms:
        if _is_centred(frame, term):
            name = names[term.covariates[0]]
            yield f"ratings$centred.{name} <- ratings${name} - mean(ratings${name})"


def _conversion(frame: ModelFrame, column: str, name: str) -> str:
    if frame.rows[column].dtype != "category":
        return f"as.numeric(ratings${name})"
    if column == frame.specification.condition.column and frame.specification.baseline:
        return f"as_factor(ratings${name}, {r_string(frame.specification.baseline)})"
    return f"as_factor(ratings${name})"


def _is_centred(frame: ModelFrame, term: Term) -> bool:
    is_slope = term.kind == "random" and len(term.covariates) == 2
    return is_slope and frame.slope_origin(term.covariates[0]) != 0


def _formula_term(frame: ModelFrame, term: Term, names: dict[str, str]) -> str:
    """The terms of a covariate in the several conditions are one `by` term to mgcv."""
    arguments = [names[column] for column in term.covariates]
    if term.parametric:
        return arguments[0]
    if _is_centred(frame, term):
        arguments[0] = f"centred.{arguments[0]}"
    arguments.append('bs = "re"' if term.kind == "random" else f"k = {term.k}")
    if term.condition is not None:
        arguments.append(f"by = {names[term.by]}")
    return f"{'ti' if term.kind == 'interaction' else 's'}({', '.join(arguments)})"
