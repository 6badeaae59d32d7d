import json
import os
import secrets
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from explainee.errors import InputError
from server import installation
from server.processes import free_port, local_server
from server.terminal import progress_bar

if TYPE_CHECKING:
    from django.contrib.auth.models import User

    from studies.models import Study

PICTURES_AT_ONCE = 50


@click.command()
@click.option(
    "--template",
    help="The name of a template, such as advice.",
)
@click.option(
    "--study", "study_file", type=click.Path(path_type=Path), help="A study file, in place of a template."
)
@click.option(
    "--participants",
    type=click.IntRange(1, 10_000),
    required=True,
    help="How many usable participants to simulate.",
)
@click.option(
    "--dropout",
    type=click.FloatRange(0, 0.9),
    default=0.0,
    help="The share of participants who leave midway, such as 0.2.",
)
@click.option(
    "--items",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A file of items, each of whose explanations becomes a condition. Repeat it for files that "
    "are named after their stages, as in reviews-learning.csv.",
)
@click.option("--leave-out", is_flag=True, help="Skip the items whose options cannot be offered.")
@click.option(
    "--per-participant",
    type=click.IntRange(1, 10_000),
    help="Make the items a pool, and give each participant this many.",
)
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), help="By default 0, or the study file's.")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="Write ratings.csv and the report here."
)
@click.option(
    "--json", "as_json", is_flag=True, help="Print usable_per_order, ratings_sent and ratings_stored as JSON."
)
def command(
    template: str | None,
    study_file: Path | None,
    participants: int,
    dropout: float,
    items: Sequence[Path],
    leave_out: bool,
    per_participant: int | None,
    seed: int | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Send simulated participants through a throw-away study, over real HTTP.

    The exit status is 1 if a rating was lost or altered. Pictures are looked for beside the items file.
    """
    if bool(template) == bool(study_file):
        raise click.UsageError("Give either --template or --study.")
    port = free_port()
    with TemporaryDirectory() as home:
        os.environ |= {"EXPLAINEE_HOME": home, "EXPLAINEE_PUBLIC_URL": f"http://127.0.0.1:{port}"}
        installation.migrate()
        from django.contrib.auth.models import User

        from annotation.services.rehearsal import rehearse
        from recruiting.services import lifecycle
        from studies.models import Study

        owner = User.objects.create_user(f"rehearsal-{secrets.token_hex(4)}", is_active=False)
        try:
            study = _draft(owner, template, study_file, participants, seed)
            _choose_items(study, items, leave_out)
            if per_participant:
                _make_a_pool(study, per_participant)
            check = lifecycle.check_launch(study)
            for line in [*(f"{name}: {fact}" for name, fact in check.facts.items()), *check.warnings]:
                click.echo(line, err=True)
            lifecycle.launch(study, owner)
            with local_server(port, with_workers=False), progress_bar() as progress:
                outcome = rehearse(study, f"http://127.0.0.1:{port}", dropout, progress)
            if out:
                _write_report(study, out)
        finally:
            # With DATABASE_URL set, the database outlasts the folder.
            Study.objects.filter(owner=owner).delete()
            owner.delete()
    click.echo(json.dumps(asdict(outcome), indent=2) if as_json else outcome.describe())
    if outcome.ratings_altered or outcome.ratings_sent != outcome.ratings_stored:
        raise click.ClickException("The stored ratings differ from those that were sent.")


def _draft(
    owner: "User", template: str | None, study_file: Path | None, places: int, seed: int | None
) -> "Study":
    from explainee.files import Source
    from studies.registry import template_named
    from studies.services.drafts import change_design
    from studies.services.study_file import import_study

    if study_file is None:
        return template_named(template or "").create(owner, simulated=True, places=places, seed=seed or 0)
    study = import_study(Source.open(study_file), owner, simulated=True)
    change_design(study, {"places": places, "seed": study.seed if seed is None else seed})
    return study


def _make_a_pool(study: "Study", count: int) -> None:
    from studies.services import drafts

    with drafts.changing(study) as current:
        for stage in current.stages.tasks:
            stage.per_participant = count


def _choose_items(study: "Study", items: Sequence[Path], leave_out: bool) -> None:
    from studies.registry import task_of

    for path in items:
        _use_file(study, path, is_one_of_several=len(items) > 1, leave_out=leave_out)
    if not study.items.exists():
        task_of(study).template.use_sample_material()


def _use_file(study: "Study", path: Path, *, is_one_of_several: bool, leave_out: bool) -> None:
    """With the pictures that it names, where they lie beside it."""
    from explainee.files import Source
    from explainee.items.options import UnusableOptions
    from explainee.items.reading import read_cases
    from studies.registry import task_of
    from studies.services import checks, items, pictures

    stage = items.stage_in_name(study, path.name) if is_one_of_several else ""
    if is_one_of_several and not stage:
        raise InputError(
            f"{path}: each of several files must be named after one of {', '.join(items.stages_of(study))}."
        )
    try:
        quantities = task_of(study).template.reads_quantities
        read = read_cases(Source.open(path), quantities=quantities, leave_out=leave_out)
    except UnusableOptions as error:
        raise InputError(f"{error} To do so, add --leave-out.") from error
    for note in [*read.notes, *items.use_cases(study, read.cases, f"the file “{path.name}”", stage)]:
        click.echo(note, err=True)
    missing = checks.missing_pictures(task_of(study))
    for start in range(0, len(missing), PICTURES_AT_ONCE):
        names = missing[start : start + PICTURES_AT_ONCE]
        pictures.add(study, [Source(name, Source.open(path.parent / name).data) for name in names])


def _write_report(study: "Study", folder: Path) -> None:
    from analysis.services.reports import analyse_now, save_files
    from studies.registry import task_of

    task = task_of(study)
    options = {}
    if "engine" in task.template.analysis_form.base_fields:
        # It takes seconds where mgcv takes minutes.
        options["engine"] = "builtin"
    save_files(analyse_now(study, study.owner, options), folder)
