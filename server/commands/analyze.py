import gc
import os
from pathlib import Path
from typing import Any

import click

from explainee.errors import InputError
from server.terminal import progress_bar


@click.command()
@click.argument("ratings", type=click.Path(path_type=Path))
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write."
)
@click.option("--outcome", metavar="COLUMN", help="What to analyse, in place of the paper's word ratings.")
@click.option("--participant", metavar="COLUMN", help="Who gave each answer.")
@click.option("--item", metavar="COLUMN", help="What each answer is about.")
@click.option("--condition", metavar="COLUMN", help="The conditions to compare.")
@click.option(
    "--covariate",
    "covariates",
    metavar="COLUMN",
    multiple=True,
    help="Numbers or categories that may move the outcome. Repeat it for several.",
)
@click.option(
    "--family",
    type=click.Choice(["binary", "ordinal", "continuous"]),
    help="[default: read from the outcome's values]",
)
@click.option(
    "--model",
    type=click.Choice(["main", "interactions"]),
    default="main",
    show_default=True,
    help="Ratings of several displays always get the per-display model.",
)
@click.option(
    "--engine", type=click.Choice(["mgcv", "builtin"]), help="[default: mgcv if R is installed, else builtin]"
)
@click.option(
    "--max-word-length",
    type=click.IntRange(0),
    default=19,
    show_default=True,
    help="Exclude longer words; 0 for no limit.",
)
@click.option(
    "--max-seconds",
    type=click.FloatRange(0),
    default=60,
    show_default=True,
    help="Exclude ratings that took this long or longer; 0 for no limit.",
)
@click.option("--neighbours", is_flag=True, help="Add the saliency of the left and right neighbour.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option(
    "--checks/--no-checks",
    default=True,
    help="Assess stability, refit with the excluded participants, and cross-validate.",
)
@click.option(
    "--time-limit",
    type=click.FloatRange(0),
    default=3600,
    show_default=True,
    help="Seconds that mgcv may take; 0 for no limit.",
)
@click.option("--publication", is_flag=True, help="Also write LaTeX tables, vector figures and methods.txt.")
def command(ratings: Path, out: Path, publication: bool, **options: Any) -> None:
    """Analyse the answers in RATINGS, and write a report.

    RATINGS is a CSV or .xlsx file with a row for each answer. A study's export needs no further option, and
    word ratings are searched for what biases their readers. For any other table, name at least --outcome
    and --participant.
    """
    from explainee.perception.fitting import fit
    from explainee.progress import part

    # The libraries stay until the end. Searching them for garbage would take a twentieth of the time.
    gc.freeze()
    _require_writable(out)
    with progress_bar() as progress:
        result = fit(ratings, progress=part(progress, 0, 0.95), **options)
        progress(0.95, "Drawing the report")
        result.save(out, publication=publication)
    for note in result.notes:
        click.echo(note, err=True)
    click.echo(result.summary()["answer"][0])
    click.echo(f"Wrote {out / 'report.html'}. Ratings used: {result.n_used:,}. Engine: {result.engine}.")


def _require_writable(folder: Path) -> None:
    """Learn this before the fit, which can take minutes."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.exists(path))  # noqa: PTH110
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{folder}: cannot be written, because {nearest} is not a writable folder.")
