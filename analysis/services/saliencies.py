"""Saliencies for a corpus: computed from a classifier, stored, and written out again."""

from collections.abc import Iterator
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse

from explainee.errors import InputError
from explainee.saliency import ScoredSentence, explain
from explainee.saliency.scores import scores_line
from explainee.text import Sentence, sample_sentences
from studies.models import Corpus, Job, ScoreSet, SentenceScores
from studies.services import jobs
from studies.services.job_runner import RunningJob


def start(owner: User, corpus: Corpus, options: dict[str, Any], sample: dict[str, Any]) -> Job:
    """`options` are the arguments of `explain`, and `sample` those of `sample_sentences`."""
    title = f"Saliencies of {options['model']} for {corpus}"
    return jobs.start(
        "saliencies", title, owner=owner, corpus=corpus, arguments={"options": options, "sample": sample}
    )


@jobs.handles("saliencies")
def compute(work: RunningJob) -> dict[str, Any]:
    corpus, options = work.job.corpus, work.arguments["options"]
    assert corpus
    if not (sentences := sample_sentences(corpus.load_sentences(), **work.arguments["sample"])):
        raise InputError("No sentence of the corpus passes the filters. Widen the filters.")
    explanations = explain(sentences, **options, skip_too_long=True, progress=work.progress)
    keys = sentence_keys(corpus)
    rows = [
        SentenceScores(
            sentence_id=keys[explained.sentence.id],
            scores=explained.scores,
            details=explained.details,
            flagged=explained.flagged,
        )
        for explained in explanations.explained
    ]
    name = ", ".join(filter(None, [*explanations.parameters.values(), options.get("label")]))
    result = {"message": f"Sentences explained: {len(rows):,}.", "notices": explanations.notes}
    work.on_finish(
        lambda: result.update(store(corpus, name, explanations.parameters, explanations.notes, rows))
    )
    return result


def sentence_keys(corpus: Corpus) -> dict[str, int]:
    """The primary key of each sentence, by its id."""
    return {data["id"]: key for data, key in corpus.sentences.values_list("data", "pk")}


def store(
    corpus: Corpus, name: str, parameters: dict[str, str], notes: list[str], rows: list[SentenceScores]
) -> dict[str, Any]:
    """Save a new set, and return the part of a job's result that points to it."""
    score_set = ScoreSet.objects.create(
        corpus=corpus, name=name[:300], parameters=parameters | {"notes": notes}
    )
    for row in rows:
        row.score_set = score_set
    SentenceScores.objects.bulk_create(rows, batch_size=2000)
    address = reverse("admin:studies_scoreset_change", args=[score_set.pk])
    return {"score_set": score_set.pk, "url": address, "link": "View the saliencies"}


def rows_of(score_set: ScoreSet) -> QuerySet[SentenceScores]:
    return score_set.rows.select_related("sentence").order_by("sentence__position")


def scored(row: SentenceScores) -> ScoredSentence:
    details = {
        name: row.details[name] for name in ("signed_scores", "draw_signs", "gaps") if name in row.details
    }
    return ScoredSentence(**row.sentence.data, scores=row.scores, **details)


def file_lines(score_set: ScoreSet) -> Iterator[str]:
    """The file that `explainee saliency` writes."""
    parameters = {name: value for name, value in score_set.parameters.items() if name != "notes"}
    for row in rows_of(score_set).iterator():
        fields = {"scores": row.scores, "flagged": row.flagged} | row.details | parameters
        yield scores_line(Sentence.from_json(row.sentence.data), score_set.corpus.language, **fields)
