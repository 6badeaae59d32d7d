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
@click.option(
    "--outcome", metavar="COLUMN", help="What to analyse: a column, or a measure of a study's export."
)
@click.option(
    "--participant", metavar="COLUMN", help='Who gave each answer. "" if each row is another person.'
)
@click.option("--item", metavar="COLUMN", help="What each answer is about.")
@click.option(
    "--condition",
    metavar="COLUMN",
    multiple=True,
    help="The conditions to compare. Repeat it for two factors.",
)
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
@click.option("--truth", metavar="COLUMN", help="The right answers. The outcome is then the final answer.")
@click.option("--prediction", metavar="COLUMN", help="The model's advice.")
@click.option("--first-answer", metavar="COLUMN", help="The answers before that advice.")
@click.option("--time", metavar="COLUMN", help="The seconds that each answer took.")
@click.option(
    "--split", metavar="COLUMN", help="Also compare within each value of this column, or of model_right."
)
@click.option("--interaction", nargs=2, metavar="COLUMN COLUMN", help="Test the interaction of these two.")
@click.option(
    "--missing",
    metavar="CODE",
    multiple=True,
    help='A code for "no answer", such as -99. Repeat it for several.',
)
@click.option("--smallest-effect", type=float, help="Also test for equivalence within this margin.")
@click.option(
    "--model-tests", is_flag=True, help="Add the mixed model's own tests, whose p-values are too small."
)
@click.option(
    "--model",
    type=click.Choice(["main", "interactions"]),
    default="main",
    show_default=True,
    help="The paper's model of word ratings. 'interactions' adds every pair of numeric covariates, and "
    "takes mgcv minutes. Ratings of several displays always get the per-display model.",
)
@click.option(
    "--engine",
    type=click.Choice(["mgcv", "builtin"]),
    help="Fit the additive mixed model with this. Word ratings always get one, by default from mgcv if R "
    "is installed.",
)
@click.option(
    "--max-word-length",
    type=click.IntRange(0),
    help="Exclude longer words; 0 for no limit.  [default: 19, or the study's own]",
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
    help="Repeat the tests of word ratings with the excluded participants, and cross-validate.",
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
    gives that study's measures and tests. For any other table, name at least --outcome.
    """
    from explainee.fitting import fit
    from explainee.progress import part

    # The libraries stay until the end. Searching them for garbage would take a twentieth of the time.
    gc.freeze()
    _require_writable(out)
    options |= {name: options[name] or None for name in ("condition", "missing")}
    with progress_bar() as progress:
        result = fit(ratings, progress=part(progress, 0, 0.95), **options)
        progress(0.95, "Drawing the report")
        result.save(out, publication=publication)
    for note in result.notes:
        click.echo(note, err=True)
    click.echo("\n".join(block.text for block in result.reporting.first_screen))
    engine = f" Engine: {result.engine}." if result.engine else ""
    click.echo(f"Wrote {out / 'report.html'}. Answers used: {result.n_used:,}.{engine}")


def _require_writable(folder: Path) -> None:
    """Learn this before the fit, which can take minutes."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.exists(path))  # noqa: PTH110
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{folder}: cannot be written, because {nearest} is not a writable folder.")
