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
    from explainee.correction.model import shipped_file
    from explainee.files import write_files
    from explainee.perception import published

    for code in [language] if language else LANGUAGES:
        with progress_bar() as progress:
            made = {
                "paper": published.paper_model(data, code, progress),
                "default": published.default_model(data, code, progress),
                "readers": published.population_of(published.usable_ratings(data, code)),
            }
        files = {shipped_file(code, name): each.model_dump_json() + "\n" for name, each in made.items()}
        write_files(out, files)
        click.echo(f"Wrote {', '.join(files)} to {out}.")
