"""Tokens and scores from another tool, for a corpus or as a new one."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.contrib.auth.models import User

from analysis.services.saliencies import sentence_keys, store
from explainee.display.pictures import showable
from explainee.files import Source
from explainee.progress import Progress
from explainee.saliency import Normalization, ScoredSentence, read_scores
from explainee.saliency.scores import annotate, notes_on_merging
from explainee.text import MAX_TOKENS, Sentence
from explainee.text.readers import checked_sentences
from studies.models import Corpus, Job, SentenceScores
from studies.services import jobs
from studies.services.corpora import create_corpus
from studies.services.job_runner import RunningJob

Lines = list[tuple[int, ScoredSentence]]


def start(
    owner: User,
    file: Source,
    corpus: Corpus | None,
    language: str,
    normalization: Normalization | None,
    name: str = "",
) -> Job:
    """Without a corpus, the file's tokens become a new one in `language`."""
    arguments = {"name": name or file.title[:200], "language": language, "normalization": normalization}
    inputs = {file.name: file.data}
    return jobs.start(
        "read-scores", f"Read {file.name}", owner=owner, corpus=corpus, arguments=arguments, inputs=inputs
    )


@jobs.handles("read-scores", queue="short")
def read(work: RunningJob) -> dict[str, Any]:
    (source,), corpus = work.inputs(), work.job.corpus
    name, normalization = work.arguments["name"], work.arguments["normalization"]
    language = corpus.language if corpus else work.arguments["language"]
    lines = read_scores(source, normalization)
    for row, line in lines:
        if line.language not in (None, language):
            raise source.error(
                f"the sentence is in {line.language!r}, but the corpus is in {language!r}.", row
            )
    notes = notes_on_merging(line for _, line in lines)
    if corpus:
        known = corpus.load_sentences()
        sentences = list(_matched(source, lines, known))
        if len(sentences) < len(known):
            notes.append(
                f"The file has scores for {len(sentences):,} of the corpus's {len(known):,} sentences."
            )
    else:
        sentences = _new_sentences(source, lines, language, work.progress)
        if not all(sentence.tokens[0].relation for sentence in sentences):
            notes.append(
                "spaCy's model is not installed, so the sentences lack lemmas and dependency relations."
            )
    result = {"message": f"Sentences with scores: {len(lines):,}.", "notices": notes}

    def write() -> None:
        home = corpus or create_corpus(work.owner, name, language, sentences)
        keys = sentence_keys(home)
        rows = [_row(keys[sentence.id], line) for sentence, (_, line) in zip(sentences, lines, strict=True)]
        result.update(
            store(home, name, {"file": source.name, "normalization": normalization or "none"}, notes, rows)
        )
        work.job.files.all().delete()

    work.on_finish(write)
    return result


def _matched(source: Source, lines: Lines, known: list[Sentence]) -> Iterator[Sentence]:
    """For each line, the corpus's sentence with the same tokens. Among several, the id decides."""
    unscored: dict[tuple[str, ...], dict[str, Sentence]] = defaultdict(dict)
    for sentence in known:
        unscored[tuple(sentence.forms)][sentence.id] = sentence
    for row, line in lines:
        if (alike := unscored.get(tuple(line.tokens))) is None:
            raise source.error(
                f"no sentence of the corpus has the tokens {' '.join(line.tokens)[:80]!r}. "
                "Use the corpus's tokens, or upload the file as a new corpus.",
                row,
            )
        if not alike:
            raise source.error(
                "an earlier row has scores for this sentence already. Delete one of the two rows.", row
            )
        yield alike.pop(str(line.id) if str(line.id) in alike else next(iter(alike)))


def _new_sentences(source: Source, lines: Lines, language: str, progress: Progress) -> list[Sentence]:
    annotated = annotate([line for _, line in lines], language, progress)
    numbered = (
        (row, Sentence(str(row if line.id is None else line.id), tokens, line.has_multiword))
        for (row, line), tokens in zip(lines, annotated, strict=True)
    )
    return checked_sentences(source, numbered, MAX_TOKENS)


def _row(sentence_key: int, line: ScoredSentence) -> SentenceScores:
    details: dict[str, Any] = {"signed_scores": line.signed_scores}
    details |= line.model_dump(include={"draw_signs", "gaps"}, exclude_defaults=True)
    if (label := getattr(line, "label", None)) is not None:
        details["label"] = showable(str(label))[:200]
    return SentenceScores(sentence_id=sentence_key, scores=line.scores, details=details, flagged=line.flagged)
