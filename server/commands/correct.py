import json
from pathlib import Path
from typing import Any

import click

from explainee.saliency import NORMALIZATIONS
from server.terminal import progress_bar

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("scores", type=click.Path(path_type=Path))
@click.option("--out", required=True, type=FILE, help="JSON Lines; or pictures, as .html, .svg or .png.")
@click.option(
    "--model",
    help="The model.json of an analysis, or 'paper' for the shipped model with all of the paper's terms.  "
    "[default: the shipped model]",
)
@click.option("--reader", type=FILE, help="One person's ratings, to correct for them in place of a model.")
@click.option("--language", help="A code such as en.  [default: that of the file or the model, else en]")
@click.option(
    "--reference",
    type=click.Choice(["average", "paper"]),
    default="average",
    show_default=True,
    help="The context that counts as unbiased.",
)
@click.option(
    "--display-index",
    type=click.IntRange(0, 10**6),
    help="How many heatmaps the reader has seen before.  [default: the average over a study]",
)
@click.option(
    "--normalize", type=click.Choice(NORMALIZATIONS), help="Bring raw attributions into [0, 1] first."
)
def command(scores: Path, out: Path, normalize: Any, **options: Any) -> None:
    """Correct heatmaps for the biases that a perception model predicts.

    SCORES is JSON Lines with id, tokens and scores, or a table with the columns id, token and score.
    Word pieces are merged into words.
    """
    from explainee.correction import correction_maps, removed_share, summarize_notes
    from explainee.correction.maps import describe_gain, map_pictures
    from explainee.display.saving import FORMATS, save_pictures
    from explainee.files import replacing
    from explainee.saliency import read_scores
    from explainee.saliency.scores import notes_on_merging

    sentences = [sentence for _, sentence in read_scores(scores, normalize)]
    with progress_bar() as progress:
        maps = correction_maps(sentences, progress=progress, **options)
    notes = notes_on_merging(sentences) + summarize_notes(maps)
    if out.suffix.lower().removeprefix(".") in FORMATS:
        save_pictures(map_pictures([sentence.id for sentence in sentences], maps), out, notes)
    else:
        with replacing(out) as file:
            for sentence, result in zip(sentences, maps, strict=True):
                file.write(json.dumps(sentence.model_dump(exclude_unset=True) | result.to_json()) + "\n")
    for note in notes:
        click.echo(note, err=True)
    click.echo(f"Wrote {out}. Sentences: {len(maps):,}. Predicted bias removed: {removed_share(maps):.1%}.")
    click.echo(describe_gain(maps))
