from pathlib import Path

import click

from server.terminal import progress_bar


@click.command()
@click.argument("data", type=click.Path(path_type=Path), envvar="EXPLAINEE_REFERENCE_DATA")
@click.option(
    "--study",
    "studies",
    type=click.IntRange(1, 3),
    multiple=True,
    help="1 is English, 2 German, 3 the three displays. May be repeated.  [default: all]",
)
@click.option("--engine", type=click.Choice(["mgcv", "builtin"]), default="mgcv", show_default=True)
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="Also write each study's report."
)
def command(data: Path, studies: tuple[int, ...], engine: str, out: Path | None) -> None:
    """Refit the three studies of Schuff et al. (2022) and compare with their paper.

    DATA is the folder with their ratings files. The exit status is 1 if a result differs. Takes minutes.
    """
    from explainee.perception import replication

    chosen, differences = sorted(set(studies or replication.STUDIES)), 0
    for study in chosen:
        replication.find_ratings(data, study)  # a missing file is better found before the first fit
    for study in chosen:
        with progress_bar() as progress:
            result = replication.fit_published(data, study, engine, progress)
        click.echo(replication.markdown_table(result, study))
        differences += sum(not row.agrees for row in replication.compare_with_paper(result, study))
        if out:
            result.save(out / f"study-{study}")
    if differences:
        raise click.ClickException(f"Results that differ from the paper: {differences}.")
    click.echo("Every result agrees with the paper.")
