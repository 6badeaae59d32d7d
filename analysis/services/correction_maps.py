"""Correction maps for a set of saliencies: making them, and writing them out."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse

from analysis.models import CorrectedSentence, CorrectedSet
from analysis.services import saliencies
from explainee.correction import PerceptionModel, Reference, correction_maps, removed_share, summarize_notes
from explainee.correction.maps import CorrectionMap, describe_gain, map_pictures
from explainee.display.saving import html_page
from explainee.errors import InputError
from explainee.files import csv_lines
from explainee.saliency.scores import scores_line
from explainee.text import Sentence, covariate_recipe
from studies.models import Job, ScoreSet
from studies.services import jobs
from studies.services.job_runner import RunningJob

STORED = ("corrected", "bias_before", "bias_after", "notes", "caution", "tracking_gain")


def start(
    owner: User,
    score_set: ScoreSet,
    model: PerceptionModel | None,
    model_name: str,
    reference: Reference = "average",
    display_index: int | None = None,
) -> Job:
    """Queue the maps. Without a `model` they get the default correction, which changes only what helps."""
    if model:
        model.require_recipe(covariate_recipe(score_set.corpus.language))
    settings = {"model_name": model_name[:400], "reference": reference, "display_index": display_index}
    return jobs.start(
        "correction-maps",
        f"Correction maps of {score_set.corpus}",
        owner=owner,
        corpus=score_set.corpus,
        arguments={"score_set": score_set.pk, "settings": settings},
        inputs={"model.json": model.model_dump_json().encode()} if model else {},
    )


@jobs.handles("correction-maps")
def make(work: RunningJob) -> dict[str, Any]:
    if (score_set := ScoreSet.objects.filter(pk=work.arguments["score_set"]).first()) is None:
        raise InputError("These saliencies have been deleted. Choose another set.")
    settings, rows = work.arguments["settings"], list(saliencies.rows_of(score_set))
    maps = correction_maps(
        list(map(saliencies.scored, rows)),
        model=next(map(PerceptionModel.load, work.inputs()), None),
        language=score_set.corpus.language,
        reference=settings["reference"],
        display_index=settings["display_index"],
        progress=work.progress,
    )
    share, notes = removed_share(maps), [*summarize_notes(maps), describe_gain(maps)]
    result = {"message": f"The correction removes {share:.1%} of the predicted bias.", "notices": notes}

    def write() -> None:
        made = CorrectedSet.objects.create(score_set=score_set, removed_share=share, notes=notes, **settings)
        CorrectedSentence.objects.bulk_create(
            (
                CorrectedSentence(
                    corrected_set=made, original=row, correction={name: getattr(own, name) for name in STORED}
                )
                for row, own in zip(rows, maps, strict=True)
            ),
            batch_size=2000,
        )
        result.update(url=reverse("admin:analysis_correctedset_change", args=[made.pk]), link="View the maps")

    work.on_finish(write)
    return result


def rows_of(corrected_set: CorrectedSet) -> QuerySet[CorrectedSentence]:
    return corrected_set.rows.select_related("original__sentence").order_by("original__sentence__position")


def map_of(row: CorrectedSentence) -> CorrectionMap:
    original = saliencies.scored(row.original)
    return CorrectionMap(
        **row.correction, tokens=original.tokens, scores=original.signed, gaps=original.gaps or []
    )


def _maps(corrected_set: CorrectedSet) -> Iterator[tuple[Sentence, CorrectionMap]]:
    for row in rows_of(corrected_set).iterator():
        yield Sentence.from_json(row.original.sentence.data), map_of(row)


def as_json_lines(corrected_set: CorrectedSet) -> Iterator[str]:
    language = corrected_set.score_set.corpus.language
    return (scores_line(sentence, language, **own.to_json()) for sentence, own in _maps(corrected_set))


def as_csv(corrected_set: CorrectedSet) -> Iterator[str]:
    columns = itemgetter("tokens", "scores", "corrected", "bias_before", "bias_after")
    rows = (
        (sentence.id, *cells)
        for sentence, own in _maps(corrected_set)
        for cells in zip(*columns(own.to_json()), strict=True)
    )
    return csv_lines(("id", "token", "score", "corrected", "bias_before", "bias_after"), rows)


def as_html(corrected_set: CorrectedSet) -> Iterator[str]:
    pictures = (
        picture for sentence, own in _maps(corrected_set) for picture in map_pictures([sentence.id], [own])
    )
    return html_page(pictures, corrected_set.notes)


FILES = {"html": as_html, "csv": as_csv, "jsonl": as_json_lines}
