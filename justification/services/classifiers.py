"""Storing, training and describing classifiers."""

from collections.abc import Mapping, Sequence
from textwrap import shorten
from typing import Any

from django.contrib.auth.models import User

from explainee.errors import InputError
from explainee.files import Source, column_key, csv_text, read_table
from explainee.narrative.classifiers.model_file import ModelFile
from explainee.narrative.classifiers.reading import read_model
from explainee.narrative.glossary import Glossary
from explainee.wording import capitalised
from justification.models import Classifier, TrainingTable
from justification.services import data_sets
from studies.models import Job
from studies.services import jobs
from studies.services.drafts import require_storable
from studies.services.job_runner import RunningJob

MAX_MODEL_BYTES = 20_000_000


def create_classifier(
    owner: User, name: str, model: ModelFile, glossary: Glossary, **facts: Any
) -> Classifier:
    glossary_csv = glossary.csv() if glossary.entries else ""
    return Classifier.objects.create(
        owner=owner, name=name[:200], document=model.json_text(), glossary_csv=glossary_csv, **facts
    )


def upload(owner: User, source: Source, name: str, glossary: Glossary) -> Classifier:
    model = read_model(Source.open(source, MAX_MODEL_BYTES))
    require_storable(model.model_dump(include={"classes", "features", "categories", "outcomes"}))
    return create_classifier(owner, name or source.title, model, glossary)


def start_training(
    owner: User,
    source: Source,
    *,
    target: str,
    name: str = "",
    ignored: Sequence[str] = (),
    return_column: str = "",
    held_out_percent: int = 25,
    glossary: Glossary | None = None,
    method: str = "linear",
    uses: Mapping[str, str] | None = None,
    outcomes: list[str] | None = None,
) -> Job:
    arguments = {
        "name": name or source.title,
        "target": target,
        "ignored": list(ignored),
        "return_column": return_column,
        "held_out_percent": held_out_percent,
        "glossary": glossary.csv() if glossary and glossary.entries else "",
        "method": method,
        "uses": dict(uses or {}),
        "outcomes": outcomes,
    }
    inputs = {source.name: source.data}
    return jobs.start(
        "train-classifier", f"Train on {source.name}", owner=owner, arguments=arguments, inputs=inputs
    )


def train_again(
    owner: User, classifier: Classifier, method: str, uses: Mapping[str, str], encoding: str = ""
) -> Job:
    """A new classifier from the same table, with the same wording. `uses` holds the changed columns."""
    table = classifier.training
    changes = {
        "name": classifier.name,
        "method": method,
        "uses": table.options["uses"] | dict(uses),
        "glossary": classifier.glossary,
        "outcomes": classifier.model_file.outcomes,
    }
    source = Source(table.name, bytes(table.content)).with_encoding(encoding)
    return start_training(owner, source, **table.options | changes)


@jobs.handles("train-classifier")
def train_classifier(work: RunningJob) -> dict[str, Any]:
    from explainee.narrative.classifiers.training import train

    given, source = work.arguments, work.inputs()[0]
    work.progress(0, "Training")
    table = read_table(source, required=[column_key(given["target"])])
    returns = given["return_column"] or (
        "return" if "return" in table and column_key(given["target"]) != "return" else ""
    )
    share = given["held_out_percent"] / 100
    training = train(
        table, given["target"], given["ignored"], share, returns, method=given["method"], uses=given["uses"]
    )
    model = training.model.model_copy(update={"outcomes": given["outcomes"]})
    columns = [{"header": each.header, "use": each.use, "reason": each.reason} for each in training.columns]
    glossary = Glossary.from_csv(given["glossary"])
    result: dict[str, Any] = {
        "message": f"Cross-validated accuracy: {training.accuracy:.1%}. "
        f"Always naming the commonest class gives {training.base_rate:.1%}.",
        "notices": [*training.notes, *filter(None, [glossary.unused_notice(model.columns)]), _uses(columns)],
    }

    def store() -> None:
        facts = {"accuracy": training.accuracy, "base_rate": training.base_rate, "notes": training.notes}
        classifier = create_classifier(work.owner, given["name"], model, glossary, **facts)
        TrainingTable.objects.create(
            classifier=classifier,
            name=source.name_to_store[-300:],
            content=source.data,
            options={name: value for name, value in given.items() if name != "glossary"},
            columns=columns,
        )
        result.update(url=classifier.get_absolute_url(), link="Open the classifier")
        work.job.files.all().delete()
        if len(training.held_out):
            rows = Source(f"held-out rows of {source.title[:200]}", csv_text(training.held_out).encode())
            options = data_sets.Options(given["target"], returns)
            job = data_sets.start_justifying(work.owner, classifier, rows, options)
            result.update(url=job.get_absolute_url(), link="Go on to the held-out rows")

    work.on_finish(store)
    return result


def _uses(columns: list[dict[str, str]]) -> str:
    headers: dict[str, list[str]] = {}
    for column in columns:
        headers.setdefault(column["use"], []).append(column["header"])
    told = [
        f"{capitalised(use)}: {shorten(', '.join(names), 200, placeholder=' …')}."
        for use, names in headers.items()
    ]
    return f"How the columns were taken, which the classifier's page lets you change. {' '.join(told)}"


def start_mining(owner: User, classifier: Classifier, corpus: Source) -> Job:
    return jobs.start(
        "mine-definitions",
        f"Mine definitions for {classifier}",
        owner=owner,
        arguments={"classifier": classifier.pk},
        inputs={corpus.name: corpus.data},
    )


@jobs.handles("mine-definitions")
def mine(work: RunningJob) -> dict[str, Any]:
    from explainee.narrative.mining import mine_definitions

    classifier = data_sets.classifier_of(work)
    features, before = classifier.model_file.columns, classifier.glossary
    mined = mine_definitions(features, work.inputs(), before, work.progress)
    added = {entry.feature for entry in mined.entries[len(before.entries) :]}

    def store() -> None:
        unchanged = Classifier.objects.filter(pk=classifier.pk, glossary_csv=classifier.glossary_csv)
        if added and not unchanged.update(glossary_csv=mined.csv()):
            raise InputError("The glossary was changed while this ran. Retry.")
        work.job.files.all().delete()

    work.on_finish(store)
    return {
        "message": f"Features newly defined: {len(added):,}. Read the definitions before use: "
        "a word may have another meaning in the corpus than in your data.",
        "url": classifier.get_absolute_url(),
    }
