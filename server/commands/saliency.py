from pathlib import Path

import click

from explainee.saliency import METHODS, NORMALIZATIONS, Method, Normalization, explain
from explainee.saliency.scores import MAX_SCORED_TOKENS, scores_line
from explainee.text import LANGUAGES, read_sentences
from server.terminal import progress_bar


@click.command()
@click.argument("sentences", type=click.Path(path_type=Path))
@click.option("--model", required=True, help="A Hugging Face sequence classifier: its name or its folder.")
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="JSON Lines.")
@click.option("--method", type=click.Choice(METHODS), default=METHODS[0], show_default=True)
@click.option(
    "--normalize",
    type=click.Choice(NORMALIZATIONS),
    default="sum",
    show_default=True,
    help="Make a sentence's scores sum to 1, or its largest equal 1.",
)
@click.option("--language", type=click.Choice(LANGUAGES), default="en", show_default=True)
@click.option("--label", help="Explain this class instead of the predicted one.")
@click.option("--skip-too-long", is_flag=True, help="Leave out, and list, what the model cannot read whole.")
def command(
    sentences: Path,
    model: str,
    out: Path,
    method: Method,
    normalize: Normalization,
    language: str,
    label: str | None,
    skip_too_long: bool,
) -> None:
    """Compute a classifier's saliency for each token.

    SENTENCES is CoNLL-U, a table with a column named text, or plain text with one sentence a line.
    """
    from explainee.files import replacing

    # Opened first, so that an unwritable path is refused before the long work.
    with replacing(out) as file, progress_bar() as progress:
        explanations = explain(
            read_sentences(sentences, language, progress, max_tokens=MAX_SCORED_TOKENS),
            model,
            method=method,
            normalization=normalize,
            label=label,
            skip_too_long=skip_too_long,
            progress=progress,
        )
        for result in explanations.explained:
            fields = result.details | explanations.parameters
            file.write(
                scores_line(result.sentence, language, scores=result.scores, flagged=result.flagged, **fields)
            )
    for note in explanations.notes:
        click.echo(note, err=True)
    click.echo(f"Wrote {out}. Sentences explained: {len(explanations.explained):,}.")
