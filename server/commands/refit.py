from pathlib import Path

import click

from explainee.text import LANGUAGES
from server.terminal import progress_bar


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="A folder.")
@click.option("--language", type=click.Choice(LANGUAGES), help="[default: both]")
def command(data: Path, out: Path, language: str | None) -> None:
    """Refit the shipped perception models on the published ratings, with mgcv.

    DATA holds ratings/responses_en.csv and responses_de.csv, and treebanks/en_ewt-reviews.conllu and
    de_pud.conllu. English takes several minutes.
    """
    from explainee.perception.published import refit

    for code in [language] if language else LANGUAGES:
        with progress_bar() as progress:
            model = refit(data, code, progress)
        model.save(out / f"{code}.json")
        click.echo(f"Wrote {out / f'{code}.json'}, fitted on {model.origin['n_used']:,} ratings.")
