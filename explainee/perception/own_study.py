"""The ratings of a study that has conditions and token covariates of its own."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from explainee.analysis.design import AnalysisDesign
from explainee.analysis.tables import AnswerTable
from explainee.errors import InputError
from explainee.files import column_key
from explainee.perception.columns import DISPLAY, HEATMAP, PAPER, SENTENCE
from explainee.perception.ratings import Ratings, ratings_in, read_covariate
from explainee.report.canvas import label
from explainee.stats.frame import Grouping
from explainee.stats.specification import Covariate
from explainee.wording import listed

EMPTY_LEVEL = "(empty)"
AXIS_LENGTH = 45
WORD = Grouping("word_id", "rated word")
"""One token of one sentence. The paper's model does not have it."""
# With fewer on average, repeats matter little, and the words would crowd other terms out of the model.
MIN_RATINGS_PER_WORD = 3
# Each takes a coefficient, and the time of a fit grows faster than the square of their number.
MAX_RATED_WORDS = 1_000
# Names the covariates of a language for which Explainee has no word lists, as in "zh-0".
BASIC_RECIPE_ENDING = "-0"
TOO_MANY_WORDS = (
    f"More than {MAX_RATED_WORDS:,} different words were rated, too many for an intercept each. If single "
    "words stand out for reasons that the model lacks, the p-values of token covariates lean small."
)


def read_own_study(table: AnswerTable, design: AnalysisDesign) -> Ratings:
    """Return the paper's columns and specification, with the study's conditions and its covariates added."""
    conditions = design.conditions
    own_covariates = [
        Covariate(name, name.replace("_", " "), categorical=kind == "category", bounds=(-1e12, 1e12))
        for name, kind in design.token_covariates.items()
    ]
    own_keys = [column_key(each.column) for each in own_covariates]
    if lacking := [key for key in (DISPLAY, *own_keys) if key not in table]:
        raise table.source.error(f"no column named {lacking[0]}, which the study's design has.")
    paper = ratings_in(table)
    shown = table.labels(DISPLAY)
    table.require(DISPLAY, shown.isin(list(conditions)), f"must be one of {', '.join(conditions)}")
    columns = {DISPLAY: shown}
    added = []
    for number, covariate in enumerate(own_covariates, start=1):
        if column_key(covariate.column) in paper.table:
            raise InputError(f"The model already has a column {covariate.column}. Rename your own covariate.")
        values = _values(table, covariate)
        added.append(_for_the_model(covariate, number, categorical=values.dtype == object))
        columns[added[-1].column] = values
    remarks = (*paper.remarks, *_remarks(paper, added))
    word_groups = []
    if added and (words := _rated_words(paper.table)) is not None:
        if words.nunique() <= MAX_RATED_WORDS:
            columns[WORD.column] = words
            word_groups.append(WORD)
        else:
            remarks += (TOO_MANY_WORDS,)
    compared = [*own_keys, *(column_key(each.column) for each in design.questions)]
    specification = replace(
        PAPER,
        conditions=dict(conditions),
        baseline=_reference(conditions),
        covariates=(*PAPER.covariates, *added, *word_groups),
        # They are what the study is about, so a small one gives them up last.
        expendable=(*PAPER.expendable, *(each.column for each in reversed(added))),
    )
    return replace(
        paper,
        table=paper.table.assign(**columns),
        specification=specification,
        remarks=remarks,
        unused=tuple(name for name in paper.unused if column_key(name) not in compared),
    )


def _reference(conditions: Mapping[str, str]) -> str:
    """The first condition, unless the study has the paper's heatmap or only its other displays."""
    if HEATMAP in conditions or set(conditions) <= set(PAPER.conditions):
        return HEATMAP
    return next(iter(conditions))


def _rated_words(ratings: pd.DataFrame) -> pd.Series | None:
    """Each rating's word. None if the sentence already tells it, or if words seldom recur.

    A token's covariates are the same whoever rates it. Without an intercept for each word, a few words that
    stand out by chance would count as evidence as often as they were rated.
    """
    if SENTENCE not in ratings or "word_position" not in ratings:
        return None
    words = ratings.groupby([SENTENCE, "word_position"], sort=False).ngroup()
    needed = ratings[SENTENCE].nunique() < words.nunique() <= len(words) / MIN_RATINGS_PER_WORD
    return words.astype(str) if needed else None


def _values(table: AnswerTable, covariate: Covariate) -> pd.Series:
    key = column_key(covariate.column)
    if covariate.categorical:
        return (
            table.labels(key, allow_blank=True).str.normalize("NFC").replace("", EMPTY_LEVEL).astype(object)
        )
    numbers = read_covariate(table, replace(covariate, column=key))
    # As a number, a yes or no would get one straight line for all conditions. As a factor, each has its own.
    return numbers.map("{:z.12g}".format).astype(object) if numbers.nunique() == 2 else numbers


def _for_the_model(covariate: Covariate, number: int, *, categorical: bool) -> Covariate:
    """Its column becomes a name that is harmless in R and as a file's name, and that starts no other."""
    words = re.findall("[a-z0-9]+", covariate.column.lower()[:40])
    quoted = f"“{covariate.label}”"
    return replace(
        covariate,
        column="_".join([f"own{number}", *words]),
        label=quoted,
        axis=label(covariate.axis_label, AXIS_LENGTH),
        categorical=categorical,
    )


def _remarks(paper: Ratings, added: Sequence[Covariate]) -> tuple[str, ...]:
    remarks = []
    if (paper.covariate_recipe or "").endswith(BASIC_RECIPE_ENDING):
        remarks.append(
            "Word frequency, sentiment and dependency relations are not computed for this language, so a "
            "bias from them would go unseen, or be credited to word length."
        )
    if added:
        names = listed(f"{each.label} is {each.column}" for each in added)
        remarks.append(
            f"The study has token covariates of its own. In the tables of terms and in R, {names}. The "
            "perception model averages over them, so it does not correct for them."
        )
    return tuple(remarks)
