"""From a table of word ratings to their analysis, with the paper's model."""

from contextlib import nullcontext
from dataclasses import replace

import pandas as pd

from explainee.analysis.answers import Answers
from explainee.analysis.design import EVERYONE, AnalysisDesign
from explainee.analysis.model_fit import ModelOptions
from explainee.analysis.reading import read_answers
from explainee.analysis.result import Analysis
from explainee.analysis.roles import Roles
from explainee.analysis.tables import AnswerTable
from explainee.errors import InputError
from explainee.perception.bias_model import BiasModel
from explainee.perception.columns import DISPLAY, SENTENCE
from explainee.perception.own_study import read_own_study
from explainee.perception.ratings import ratings_in
from explainee.perception.settings import Settings
from explainee.progress import Progress, part, silent
from explainee.stats.checks import checking
from explainee.stats.frame import ModelFrame
from explainee.stats.specification import EXCLUSION


def bias_model(
    table: AnswerTable,
    design: AnalysisDesign,
    settings: Settings,
    options: ModelOptions,
    *,
    is_reported: bool,
) -> BiasModel:
    """Return the paper's model for the ratings that its exclusions leave. It is not fitted yet."""
    ratings = read_own_study(table, design) if design.conditions else ratings_in(table)
    try:
        selection, frame = settings.prepare(ratings.table, ratings.specification)
    except InputError as error:
        raise InputError(f"{ratings.name}: {error}") from error
    return BiasModel(frame, options, is_reported, ratings, settings, selection.exclusions)


def fit_and_check(model: BiasModel, *, checks: bool, progress: Progress) -> None:
    ratings, options = model.ratings, model.options

    def with_excluded() -> ModelFrame:
        return model.settings.prepare(ratings.table.drop(columns=EXCLUSION), ratings.specification)[1]

    everyone = with_excluded if EXCLUSION in ratings.table else None
    share = 0.9 if checks else 1
    with (
        checking(model.frame, everyone, options.seed, stability=options.model_tests)
        if checks
        else nullcontext() as check
    ):
        model.fit(part(progress, 0, share))
        if check:
            model.checks = check(model.estimate, part(progress, share, 1))


def answers_of(
    model: BiasModel, table: AnswerTable, design: AnalysisDesign, outcome: str | None = None
) -> Answers:
    """Return the ratings that the model has, so that the displays are compared on the same ones."""
    ratings, frame = model.ratings.table, model.frame
    keys = frame.conditions or [frame.only_condition or EVERYONE]
    labels = {key: frame.specification.condition_label(key) for key in keys}
    cells = {name: ratings[name].astype(object) for name in (DISPLAY, SENTENCE) if name in ratings}
    headers = {
        key: name for key, name in table.headers.items() if key in cells or key not in (DISPLAY, SENTENCE)
    }
    as_read = replace(table, frame=table.frame.assign(**cells)[list(headers)], headers=headers)
    design = design.model_copy(update={"conditions": labels | design.conditions, "baseline": keys[0]})
    answers = read_answers(as_read, Roles(outcome), design)
    return replace(
        answers,
        rows=answers.rows.loc[frame.rows.index],
        specification=frame.specification,
        covariates=pd.DataFrame(frame.rows),
        notes=(),
    )


def analyse_published(
    table: AnswerTable, settings: Settings, engine: str, progress: Progress = silent
) -> Analysis:
    """Return the analysis of the paper's own ratings, with the model's tests and without the checks."""
    design = AnalysisDesign(task="word-rating")
    model = bias_model(table, design, settings, ModelOptions(engine, model_tests=True), is_reported=True)
    model.fit(progress)
    return Analysis(answers_of(model, table, design), model)
