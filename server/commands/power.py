import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

from explainee.errors import InputError
from explainee.progress import Progress
from explainee.text import LANGUAGES
from server import installation
from server.terminal import progress_bar

if TYPE_CHECKING:
    from explainee.perception.power.plan import Plan
    from explainee.power.conditions.plan import ComparisonPlan
    from studies.models import Study

FILE = click.Path(dir_okay=False, path_type=Path)
FOR_BIASES = {"model", "language", "sentences", "scales", "bias_left", "analysis"}
FOR_DIFFERENCES = {"measure", "differences", "compare", "level", "spreads"}


def _sizes(context: click.Context, option: click.Parameter, text: str | None) -> list[int] | None:
    if text is None:
        return None
    from explainee.power.plan import sizes_in

    return [click.INT(size, option, context) for size in sizes_in(text)]


def _named_numbers(
    context: click.Context, option: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, float]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter(f"write it as {option.metavar}.")
    split = [pair.split("=", 1) for pair in pairs]
    return {name.strip(): click.FLOAT(number, option, context) for name, number in split}


@click.command(context_settings={"show_default": True})
@click.option("--template", help="Plan for a template with its sample items, such as advice.")
@click.option("--study", "study_file", type=FILE, help="Plan for the design and items of a study file.")
@click.option(
    "--between/--within",
    default=None,
    help="Whether a participant meets one condition, or all.  [default: as in the study]",
)
@click.option(
    "--participants", callback=_sizes, help="The sizes to try, such as 20,40,80, each for the whole study."
)
@click.option(
    "--trials",
    type=int,
    help="The trials of each participant, in all conditions.  [default: the study's, else 150]",
)
@click.option(
    "--measure", help="What the conditions differ in, or 'biases'.  [default: the study's primary outcome]"
)
@click.option(
    "--difference",
    "differences",
    type=float,
    multiple=True,
    help="The smallest difference that you want to detect, such as 0.1 for ten points of accuracy. May be "
    "repeated.",
)
@click.option(
    "--compare",
    nargs=2,
    metavar="FIRST SECOND",
    help="Two conditions' keys.  [default: the first planned pair]",
)
@click.option("--level", type=float, help="The share or correlation in the first condition.")
@click.option(
    "--sd",
    "spreads",
    multiple=True,
    callback=_named_numbers,
    metavar="SOURCE=SD",
    help="A standard deviation, for participant, participant_in_condition, item, item_in_condition or "
    "answer. May be repeated.",
)
@click.option("--model", type=FILE, help="The model.json of a pilot's analysis.  [default: a shipped model]")
@click.option("--language", type=click.Choice(LANGUAGES), help="[default: that of the model, else en]")
@click.option("--sentences", type=FILE, help="The study's sentences.  [default: made-up ones]")
@click.option(
    "--scale",
    "scales",
    multiple=True,
    callback=_named_numbers,
    metavar="COVARIATE=FACTOR",
    help="Make a bias smaller or larger: 0.5 halves it, and 0 removes it; 'all' stands for every other "
    "one. May be repeated.",
)
@click.option(
    "--bias-left", type=float, help="A factor on each bias in a study's last condition.  [default: 0]"
)
@click.option("--analysis", type=click.Choice(["main", "interactions"]), help="[default: main]")
@click.option("--alpha", default=0.05, help="The significance level. [default: 0.05]")
@click.option(
    "--holm", is_flag=True, help="Judge biases by Holm-adjusted p-values, as differences always are."
)
@click.option("--cost", type=float, help="The cost of one participant, with fees.  [default: 16 an hour]")
@click.option("--excluded", default=0.0, help="The share of participants who are paid but replaced.")
@click.option(
    "--replicates", type=int, help="Simulated studies of each size.  [default: 100, for differences 400]"
)
@click.option("--seed", default=0)
@click.option("--processes", type=click.IntRange(1, 256), help="[default: one for each core, up to 8]")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="For power.csv, power.svg and plan.json."
)
def command(
    template: str | None,
    study_file: Path | None,
    between: bool | None,
    processes: int | None,
    out: Path | None,
    **options: Any,
) -> None:
    """Find how many participants a study needs, by simulating it.

    It plans for a difference between the conditions of a --template or --study, or for the biases of
    those who rate words. A study's primary outcome says which, unless the flags do.
    """
    from explainee.perception.power.curve import BiasCurve
    from explainee.perception.power.plan import Plan
    from explainee.power.conditions.curve import ComparisonCurve
    from explainee.power.plan import PlanError
    from explainee.power.runs import estimate_power

    given = {name: value for name, value in options.items() if value not in (None, (), {})}
    with progress_bar() as progress:
        with _throwaway_study(template, study_file) as study:
            if between is not None:
                _assign(study, between)
            try:
                plan = _plan(study, given, progress)
            except PlanError as error:
                raise InputError(f"{_flag_of(error.setting)}: {error.reason}") from None
        curve = estimate_power(
            BiasCurve if isinstance(plan, Plan) else ComparisonCurve,
            plan,
            processes=processes or min(os.cpu_count() or 1, 8),
            progress=progress,
        )
    click.echo("\n".join([*curve.answer(), "", curve.overview().to_string()]).lstrip("\n"))
    for note in curve.notes():
        click.echo(note, err=True)
    if out:
        curve.save(out)
        click.echo(f"Wrote {out / 'power.svg'}, power.csv and plan.json.", err=True)


def _assign(study: "Study | None", between: bool) -> None:
    if study is None:
        raise click.UsageError("--between and --within need a --template or a --study.")
    from studies.services.drafts import change_design

    change_design(study, {"within_subjects": not between})


def _plan(study: "Study | None", given: dict[str, Any], progress: Progress) -> "Plan | ComparisonPlan":
    if study is None:
        _refuse(given, FOR_DIFFERENCES | {"bias_left"}, "needs a --template or a --study")
        return _bias_plan(None, progress, **given)
    if study.kind == "word-rating" and _is_for_biases(study, given):
        given.pop("measure", None)
        _refuse(given, FOR_DIFFERENCES, "is for a difference between conditions, and this plan is for biases")
        _refuse(given, {"sentences", "language"}, "is already settled by the study")
        return _bias_plan(study, progress, **given)
    _refuse(given, FOR_BIASES, "is for readers' biases, and this plan is for a difference between conditions")
    del given["holm"]
    return _comparison_plan(study, **given)


def _is_for_biases(study: "Study", given: dict[str, Any]) -> bool:
    """The flags decide, or else the study's primary outcome."""
    if "measure" in given:
        return given["measure"] == "biases"
    if FOR_DIFFERENCES & given.keys():
        return False
    if FOR_BIASES & given.keys() or not study.plan:
        return True
    return study.plan.outcome == "biases"


def _flag_of(setting: str) -> str:
    from explainee.power.conditions.assumptions import Spreads

    flags = {option.name: option.opts[0] for option in command.params}
    flags |= {"first": "--compare", "second": "--compare", "study": "--study"}
    flags |= {name: f"--sd {name}" for name in Spreads.model_fields}
    return flags.get(setting, setting)


def _refuse(given: dict[str, Any], names: set[str], reason: str) -> None:
    for option in command.params:
        if option.name in names and option.name in given:
            raise click.UsageError(f"{option.opts[0]} {reason}.")


def _bias_plan(
    study: "Study | None",
    progress: Progress,
    model: Path | None = None,
    language: str | None = None,
    sentences: Path | None = None,
    **settings: Any,
) -> "Plan":
    from explainee.correction import PerceptionModel, shipped_model
    from explainee.perception.power.plan import make_plan
    from explainee.text import read_sentences

    language = study.text_language if study else language
    readers = PerceptionModel.load(model) if model else shipped_model(language or "en", "paper")
    if study:
        from analysis.services.power_plans import bias_plan

        return bias_plan(study, readers, **settings)
    language = language or readers.language or "en"
    material = read_sentences(sentences, language, progress) if sentences else []
    return make_plan(readers, material, language, **settings)


def _comparison_plan(
    study: "Study", measure: str | None = None, compare: tuple[str, str] | None = None, **settings: Any
) -> "ComparisonPlan":
    from analysis.services.power_plans import comparison_plan, measures_of, primary_outcome_warning

    measures = measures_of(study)
    if warning := primary_outcome_warning(study, measures):
        click.echo(warning, err=True)
    measure = measure or next(iter(measures))
    if measure not in measures:
        raise click.BadParameter(f"this study has {', '.join(measures)}.", param_hint="--measure")
    if compare:
        settings["first"], settings["second"] = compare
    return comparison_plan(study, measures[measure], **settings)


@contextmanager
def _throwaway_study(template: str | None, study_file: Path | None) -> Iterator["Study | None"]:
    if template and study_file:
        raise click.UsageError("Give either --template or --study.")
    if not template and not study_file:
        yield None
        return
    with TemporaryDirectory() as home:
        os.environ["EXPLAINEE_HOME"] = home
        installation.migrate()
        from django.db import transaction

        with transaction.atomic():
            yield _draft(template, study_file)
            # With DATABASE_URL set, the database outlasts the folder.
            transaction.set_rollback(True)


def _draft(template: str | None, study_file: Path | None) -> "Study":
    from django.contrib.auth.models import User

    from explainee.files import Source
    from studies.registry import task_of, template_named
    from studies.services.study_file import import_study

    owner = User.objects.create_user(f"power-{secrets.token_hex(4)}", is_active=False)
    if study_file:
        study = import_study(Source.open(study_file), owner)
    else:
        study = template_named(template or "").create(owner, seed=0)
    if not study.items.exists():
        click.echo("The plan uses the sample items.", err=True)
        task_of(study).template.use_sample_material()
    return study
