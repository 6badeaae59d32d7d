import json
from pathlib import Path

import click

from explainee.errors import InputError
from server.terminal import progress_bar

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("instances", type=FILE)
@click.option("--model", type=FILE, help="A classifier as JSON. A saliency file needs none.")
@click.option("--out", required=True, type=FILE, help="JSON Lines, one line a row.")
@click.option("--glossary", type=FILE, help="A table with the columns feature, name and definition.")
@click.option("--seed", default=0, show_default=True, help="Another seed gives other wording.")
@click.option(
    "--max-features",
    type=click.IntRange(min=1),
    default=5,
    show_default=True,
    help="The most that a text names.",
)
@click.option("--numbers", is_flag=True, help="Give each feature's effect in the text.")
def command(
    instances: Path,
    model: Path | None,
    out: Path,
    glossary: Path | None,
    seed: int,
    max_features: int,
    numbers: bool,
) -> None:
    """Justify a classifier's predictions in words.

    INSTANCES is a table with a column for each of the model's features, or a file that
    `explainee saliency` wrote.
    """
    from explainee.files import replacing
    from explainee.files.source import split_name
    from explainee.narrative.classifiers.instance_file import InstanceFile
    from explainee.narrative.classifiers.reading import read_model
    from explainee.narrative.glossary import Glossary
    from explainee.narrative.justification import Narrator
    from explainee.narrative.outcomes import Outcomes

    inputs = [Path(split_name(str(path))[0]) for path in (instances, model, glossary) if path]
    if out.resolve() in [path.resolve() for path in inputs]:
        raise InputError(f"{out}: this is one of the input files. Write to another.")
    vocabulary = Glossary.of(glossary)
    if model:
        rows = InstanceFile(instances, read_model(model))
        total, evidence, outcomes = rows.rows, rows.evidence(), rows.model.named_outcomes(vocabulary)
        if notice := vocabulary.unused_notice(rows.model.columns):
            click.echo(notice, err=True)
    elif inputs[0].suffix.lower() == ".jsonl":
        from explainee.narrative.classifiers.attributions import saliency_evidence

        ids, found = saliency_evidence(instances)
        total, evidence, outcomes = len(ids), zip(ids, found, strict=True), Outcomes()
    else:
        raise InputError(f"{instances}: a table needs its classifier. Add --model MODEL.json.")
    narrator = Narrator(vocabulary, outcomes, seed, max_features, numbers)
    with replacing(out) as file, progress_bar() as progress:
        for done, (id, each) in enumerate(evidence):
            progress(done / total, "Justifying")
            file.write(json.dumps({"id": id} | narrator.tell(each).as_dict()) + "\n")
    click.echo(f"Wrote {out}. Predictions justified: {total:,}.")
