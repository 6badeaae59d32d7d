"""Justifying a whole table, and writing the result out."""

import json
from collections.abc import Container, Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

import numpy as np
from django.contrib.auth.models import User

from explainee.errors import InputError
from explainee.files import Source, Table, column_key, csv_lines
from explainee.narrative.classifiers.instance_file import InstanceFile, instance_tables
from explainee.narrative.classifiers.instances import instances_in, known_levels
from explainee.narrative.classifiers.model_file import MAX_MAGNITUDE, ModelFile
from explainee.narrative.facts import Vocabulary
from explainee.narrative.glossary import Glossary
from explainee.wording import capitalised
from justification.models import Case, Classifier, DataSet, Upload
from studies.models import Job
from studies.services import jobs
from studies.services.job_runner import RunningJob

MAX_ROWS = 200_000
MAX_CELLS = 20_000_000
ROWS_PER_WRITE = 250


@dataclass(frozen=True)
class Options:
    outcome_column: str = ""
    """Blank means the column that the classifier predicts, or else one named outcome, if there is one."""
    return_column: str = ""
    """Blank means the column named return, if there is one."""
    max_features: int = 5
    numbers: bool = False
    seed: int = 0


def start_justifying(owner: User, classifier: Classifier, source: Source, options: Options) -> Job:
    # The job keeps the wording that it started with, so that a rerun writes the same rows.
    arguments = {
        "classifier": classifier.pk,
        "options": asdict(options),
        "outcomes": classifier.model_file.outcomes,
        "glossary": classifier.glossary_csv,
    }
    inputs = {source.name: source.data}
    return jobs.start(
        "justify-data-set", f"Justify {source.name}", owner=owner, arguments=arguments, inputs=inputs
    )


def justify_again(owner: User, data_set: DataSet, encoding: str = "") -> Job:
    source = data_set.upload.source.with_encoding(encoding)
    return start_justifying(owner, data_set.classifier, source, Options(**data_set.options))


def classifier_of(work: RunningJob) -> Classifier:
    if classifier := Classifier.objects.filter(pk=work.arguments["classifier"]).first():
        return classifier
    raise InputError("The classifier has been deleted. Choose another classifier.")


@jobs.handles("justify-data-set")
def justify_data_set(work: RunningJob) -> dict[str, Any]:
    classifier, source, options = classifier_of(work), work.inputs()[0], Options(**work.arguments["options"])
    model = classifier.model_file.model_copy(update={"outcomes": work.arguments["outcomes"]})
    work.progress(0, "Checking the rows")
    rows = InstanceFile(source, model, min(MAX_ROWS, MAX_CELLS // len(model.columns)))
    values = describing(classifier, rows, options)
    data_set, _ = DataSet.objects.get_or_create(job=work.job, defaults=values)
    cases = justified_cases(rows, Glossary.from_csv(work.arguments["glossary"]), options, data_set)
    # Many short writes, since one long one would hold up participants' answers on SQLite.
    while batch := list(islice(cases, ROWS_PER_WRITE)):
        Case.objects.bulk_create(batch, ignore_conflicts=True)
        work.progress(batch[-1].position / rows.rows, "Justifying")

    def publish() -> None:
        complete(data_set, rows, work.arguments["glossary"])
        work.job.files.all().delete()

    work.on_finish(publish)
    return {
        "message": f"Predictions justified: {rows.rows:,}.",
        "url": data_set.get_absolute_url(),
        "link": "Browse the justifications",
    }


def describing(classifier: Classifier, rows: InstanceFile, options: Options) -> dict[str, Any]:
    """A new data set's values. Every outcome and return is checked on the way."""
    known = sum(
        bool(outcome) for table in rows.tables() for outcome, _ in _truths(table, rows.model, options)
    )
    return {
        "classifier": classifier,
        "name": rows.source.title[:300],
        "options": asdict(options),
        "classes": [str(label) for label in rows.model.classes],
        "has_outcomes": known > 0,
    }


def complete(data_set: DataSet, rows: InstanceFile, glossary_csv: str | None = None) -> None:
    """Store what the texts were written from. By default the glossary is the classifier's present one."""
    Upload.objects.create(
        data_set=data_set,
        name=rows.source.name_to_store[-300:],
        content=rows.source.data,
        glossary_csv=data_set.classifier.glossary_csv if glossary_csv is None else glossary_csv,
    )
    data_set.size = rows.rows
    data_set.save(update_fields=["size"])


def justified_cases(
    rows: InstanceFile, glossary: Glossary, options: Options, data_set: DataSet | None = None
) -> Iterator[Case]:
    from explainee.narrative.justification import Narrator

    outcomes = rows.model.named_outcomes(glossary)
    narrator = Narrator(glossary, outcomes, options.seed, options.max_features, options.numbers)
    truths = (truth for table in rows.tables() for truth in _truths(table, rows.model, options))
    for position, ((id, evidence), (outcome, gain)) in enumerate(
        zip(rows.evidence(), truths, strict=True), start=1
    ):
        told = narrator.tell(evidence)
        yield Case(
            data_set_id=data_set.pk if data_set else 0,
            position=position,
            name=str(id),
            prediction=str(told.prediction),
            outcome=outcome,
            return_if_acted=gain,
            justification={"id": id} | told.as_dict(),
            bars=[list(bar) for bar in told.bars],
        )


def records(data_set: DataSet, positions: Container[int]) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the records at these positions, under the names that the data set's texts use."""
    upload, model = data_set.upload, data_set.classifier.model_file
    return _records(
        instance_tables(upload.source, model), model, Glossary.from_csv(upload.glossary_csv), positions
    )


def records_in(
    rows: InstanceFile, glossary: Glossary, positions: Container[int]
) -> Iterator[tuple[int, dict[str, str]]]:
    return _records(rows.tables(), rows.model, glossary, positions)


def _records(
    tables: Iterable[Table], model: ModelFile, glossary: Glossary, positions: Container[int]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield what the model knows of the rows at these positions, in the words and units of the texts."""
    profiles = model.column_profiles
    vocabularies = [
        Vocabulary(column, name, profiles[column], glossary)
        for column, name in zip(model.columns, glossary.distinct_names(model.columns), strict=True)
    ]
    every_row = (cells for table in tables for cells in instances_in(table, model).to_numpy(dtype=object))
    for position, cells in enumerate(every_row, start=1):
        if position in positions:
            yield (
                position,
                {
                    capitalised(words.name): words.value(words.profile.read(cell))
                    for words, cell in zip(vocabularies, cells, strict=True)
                },
            )


def json_lines(data_set: DataSet) -> Iterator[str]:
    for justification in data_set.cases.values_list("justification", flat=True).iterator():
        yield json.dumps(justification) + "\n"


def csv(data_set: DataSet) -> Iterator[str]:
    rows = (
        (case.name, case.prediction, case.outcome, case.justification["text"])
        for case in data_set.cases.iterator()
    )
    return csv_lines(["id", "prediction", "outcome", "text"], rows)


def _truths(table: Table, model: ModelFile, options: Options) -> Iterator[tuple[str, float | None]]:
    """Each row's true class and what acting on it returned, as far as the table gives them."""
    outcomes, gains = [""] * len(table), [None] * len(table)
    if column := _column(table, model, options.outcome_column, column_key(model.target or ""), "outcome"):
        classes = [str(label) for label in model.classes]
        found = known_levels(table.text(column, allow_blank=True), classes)
        table.require(column, found.notna(), f"must be one of the classes: {', '.join(classes)[:200]}")
        outcomes = found.tolist()
    if column := _column(table, model, options.return_column, "return"):
        numbers, _ = table.amounts(column, allow_blank=True)
        table.require(column, numbers.notna() | (np.array(outcomes) == ""), "must be a number")
        table.require(column, ~(numbers.abs() > MAX_MAGNITUDE), "is too large")
        gains = numbers.astype(object).where(numbers.notna(), None).tolist()
    return zip(outcomes, gains, strict=True)


def _column(table: Table, model: ModelFile, named: str, *defaults: str) -> str:
    if not named:
        features = set(map(column_key, model.columns))
        return next((name for name in defaults if name in table and name not in features), "")
    if column_key(named) not in table:
        raise table.source.error(f"no column named {named}.")
    return column_key(named)
