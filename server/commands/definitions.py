from pathlib import Path

import click

from server.terminal import progress_bar

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("corpora", nargs=-1, required=True, type=FILE)
@click.option(
    "--model", required=True, type=FILE, help="The JSON classifier whose features are to be defined."
)
@click.option("--out", required=True, type=FILE, help="A glossary as CSV.")
@click.option("--glossary", type=FILE, help="Names to search for, and definitions to keep.")
def command(corpora: tuple[Path, ...], model: Path, out: Path, glossary: Path | None) -> None:
    """Mine definitions of a classifier's features from English text.

    CORPORA are plain text, or JSON Lines or tables with a field named text.
    """
    from explainee.files import replacing
    from explainee.narrative.classifiers.reading import read_model
    from explainee.narrative.glossary import Glossary
    from explainee.narrative.mining import mine_definitions

    features = read_model(model).columns
    with replacing(out) as file, progress_bar() as progress:
        mined = mine_definitions(features, corpora, Glossary.of(glossary), progress)
        lacking = [feature for feature in features if not mined.definitions(feature)]
        file.write(mined.covering(features).csv())
    click.echo(f"Wrote {out}. Features defined: {len(features) - len(lacking):,} of {len(features):,}.")
    click.echo("Read it before use: a word may have another meaning in the corpus than in your data.")
