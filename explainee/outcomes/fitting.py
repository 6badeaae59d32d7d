"""From any table of answers to a finished fit."""

from collections.abc import Sequence

from explainee.errors import InputError
from explainee.outcomes.answers import read_answers
from explainee.outcomes.engines import EngineChoice
from explainee.outcomes.outcome_fit import OutcomeFit
from explainee.outcomes.roles import Roles
from explainee.outcomes.tables import TableInput
from explainee.progress import Progress, silent
from explainee.report.publication import software_versions
from explainee.stats.models import model_frame


def fit_outcome(
    table: TableInput,
    roles: Roles,
    engines: EngineChoice,
    *,
    title: str = "",
    remarks: Sequence[str] = (),
    exploratory: bool = False,
    progress: Progress = silent,
) -> OutcomeFit:
    """`exploratory` marks a question that was chosen after the answers came in."""
    answers = read_answers(table, roles)
    try:
        frame = model_frame(answers.specification, answers.rows)
    except InputError as error:
        raise InputError(f"{answers.name}: {error}") from error
    engine, estimate, engine_notes = engines.fit(frame, progress)
    progress(1, "Fitted")
    return OutcomeFit(
        answers=answers,
        frame=frame,
        engine=engine,
        estimate=estimate,
        seed=engines.seed,
        versions=software_versions() | estimate.versions,
        title=title or answers.name,
        remarks=(*remarks, *engine_notes),
        exploratory=exploratory,
    )
