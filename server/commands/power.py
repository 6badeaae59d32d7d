import os
from pathlib import Path
from typing import Any

import click

from explainee.text import LANGUAGES
from server.terminal import progress_bar

FILE = click.Path(dir_okay=False, path_type=Path)


def _sizes(context: click.Context, option: click.Parameter, text: str) -> list[int]:
    return [click.INT(size, option, context) for size in text.replace(",", " ").split()]


def _scales(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, float]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write the covariate and its factor, as in word_length=0.5.")
    split = [pair.split("=", 1) for pair in pairs]
    return {name.strip(): click.FLOAT(factor, option, context) for name, factor in split}


@click.command(context_settings={"show_default": True})
@click.option("--model", type=FILE, help="The model.json of a pilot's analysis.  [default: a shipped model]")
@click.option("--language", type=click.Choice(LANGUAGES), help="[default: that of the model, else en]")
@click.option("--sentences", type=FILE, help="The study's sentences.  [default: made-up ones]")
@click.option("--participants", default="10,20,30,50,80", callback=_sizes, help="The sizes to try.")
@click.option("--trials", default=150, help="Ratings by each participant.")
@click.option(
    "--scale",
    "scales",
    multiple=True,
    callback=_scales,
    metavar="COVARIATE=FACTOR",
    help="Make an effect smaller or larger; 'all' stands for every other one. May be repeated.",
)
@click.option(
    "--analysis", type=click.Choice(["main", "interactions"]), default="main", help="The model to fit."
)
@click.option("--alpha", default=0.05, help="The significance level.")
@click.option("--holm", is_flag=True, help="Judge by Holm-adjusted p-values.")
@click.option("--cost", type=float, help="Of one participant, with fees.  [default: 16 an hour]")
@click.option("--excluded", default=0.0, help="The share of participants who are paid but replaced.")
@click.option("--replicates", default=100, help="Simulated studies of each size.")
@click.option("--seed", default=0)
@click.option("--processes", type=click.IntRange(1, 256), help="[default: one for each core, up to 8]")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="For power.csv, power.svg and plan.json."
)
def command(
    model: Path | None,
    language: str | None,
    sentences: Path | None,
    processes: int | None,
    out: Path | None,
    **settings: Any,
) -> None:
    """Find how many participants a rating study needs, by simulating it."""
    from explainee.correction import PerceptionModel, shipped_model
    from explainee.perception.power.plan import make_plan
    from explainee.perception.power.runs import estimate_power
    from explainee.text import read_sentences

    readers = PerceptionModel.load(model) if model else shipped_model(language or "en")
    language = language or readers.language or "en"
    with progress_bar() as progress:
        material = read_sentences(sentences, language, progress) if sentences else []
        plan = make_plan(readers, material, language, **settings)
        curve = estimate_power(plan, processes=processes or min(os.cpu_count() or 1, 8), progress=progress)
    click.echo(curve.overview().to_string())
    for note in curve.notes():
        click.echo(note, err=True)
    if out:
        curve.save(out)
        click.echo(f"Wrote {out / 'power.svg'}, power.csv and plan.json.", err=True)
