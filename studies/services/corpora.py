"""Storing uploaded sentences."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse

from explainee.files import Source
from explainee.text import Sentence, read_sentences
from explainee.wording import counted
from studies.models import Corpus, CorpusSentence, Job
from studies.services import jobs
from studies.services.job_runner import RunningJob


@transaction.atomic
def create_corpus(owner: User, name: str, language: str, sentences: Sequence[Sentence]) -> Corpus:
    corpus = Corpus.objects.create(owner=owner, name=name, language=language)
    CorpusSentence.objects.bulk_create(
        (
            CorpusSentence(corpus=corpus, position=position, data=sentence.to_json())
            for position, sentence in enumerate(sentences)
        ),
        batch_size=2000,
    )
    return corpus


def upload(owner: User, source: Source, language: str, name: str = "", study_id: int | None = None) -> Job:
    """Read the file in a worker, because parsing is slow. The corpus appears once all of it is read."""
    arguments = {"name": name or source.title[:200], "language": language, "study": study_id}
    inputs = {source.name: source.data}
    return jobs.start("read-corpus", f"Read {source.name}", owner=owner, arguments=arguments, inputs=inputs)


@jobs.handles("read-corpus", queue="short")
def read_corpus(work: RunningJob) -> dict[str, Any]:
    sentences = read_sentences(work.inputs()[0], work.arguments["language"], work.progress)
    verb = "was" if len(sentences) == 1 else "were"
    result: dict[str, Any] = {"message": f"{counted(len(sentences), 'sentence')} {verb} read."}

    def store() -> None:
        corpus = create_corpus(work.owner, work.arguments["name"], work.arguments["language"], sentences)
        work.job.files.all().delete()
        result.update(corpus=corpus.pk, url=reverse("admin:studies_corpus_change", args=[corpus.pk]))
        if study_id := work.arguments["study"]:
            material = reverse("admin:studies_study_page", args=[study_id, "material"])
            result.update(url=f"{material}?corpus={corpus.pk}", link="Choose the study's sentences")

    work.on_finish(store)
    return result
