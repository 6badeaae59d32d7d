"""Sentences from CoNLL-U, a table or plain text."""

from collections.abc import Iterator
from itertools import islice
from os import PathLike
from typing import TYPE_CHECKING

from explainee.design.limits import MAX_WORD_CHARACTERS
from explainee.progress import Progress, silent
from explainee.text.conllu import annotated_sentences, count_sentences, is_conllu
from explainee.text.covariates import require_language
from explainee.text.parsing import parse_texts
from explainee.text.sentences import Sentence
from explainee.wording import counted, listed

if TYPE_CHECKING:
    from explainee.files import Source

MAX_SENTENCES = 50_000
MAX_TOKENS = 200
MAX_ID_CHARACTERS = 100
MAX_BYTES = 100_000_000

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
TEXT_COLUMNS = ("text", "sentence", "satz")
ID_COLUMNS = ("id", "sentence_id", "sent_id")


def read_sentences(
    path: "str | PathLike[str] | Source",
    language: str,
    progress: Progress = silent,
    *,
    max_tokens: int = MAX_TOKENS,
) -> list[Sentence]:
    """Read CoNLL-U as it is annotated. Parse each row of a table, or line of a text, as a sentence."""
    # Imported here because it brings pandas, which drawing and correcting do without.
    from explainee.files import Source

    require_language(language)
    source = Source.open(path, MAX_BYTES)
    if source.suffix in (".json", ".jsonl", ".pdf", ".doc", ".docx", ".rtf", ".xls", ".ods"):
        raise source.error("sentences are read from CoNLL-U, CSV, TSV, .xlsx or plain text.")

    if source.suffix in TABLE_SUFFIXES:
        numbered = _parsed(source, _table_texts(source), language, max_tokens, progress)
    elif is_conllu(source):
        require_few_sentences(source, count_sentences(source))
        numbered = annotated_sentences(source, max_tokens)
    else:
        texts = ((row, str(row), line) for row, line in enumerate(source.lines(), start=1) if line.strip())
        numbered = _parsed(source, list(islice(texts, MAX_SENTENCES + 1)), language, max_tokens, progress)
    sentences = checked_sentences(source, numbered, max_tokens)
    shown = ((sentence.id, " ".join(sentence.forms)) for sentence in sentences)
    source.understood.show(counted(len(sentences), "sentence"), ("id", "tokens"), shown)
    return sentences


def checked_sentences(
    source: "Source", numbered: Iterator[tuple[int, Sentence]], max_tokens: int
) -> list[Sentence]:
    """Collect sentences with their rows, refusing the first that repeats an id or passes a limit."""
    sentences: list[Sentence] = []
    rows: dict[str, int] = {}
    for row, sentence in numbered:
        if len(sentence.id) > MAX_ID_CHARACTERS:
            raise source.error(f"the id is longer than the limit of {MAX_ID_CHARACTERS} characters.", row)
        if rows.setdefault(sentence.id, row) != row:
            raise source.error(f"the id {sentence.id!r} was used in row {rows[sentence.id]} already.", row)
        if len(sentence.tokens) > max_tokens:
            raise source.error(_too_long(max_tokens), row)
        if max(map(len, sentence.forms)) > MAX_WORD_CHARACTERS:
            raise source.error(f"a token is longer than the limit of {MAX_WORD_CHARACTERS} characters.", row)
        sentences.append(sentence)
        require_few_sentences(source, len(sentences))
    if not sentences:
        raise source.error("there are no sentences in it.")
    return sentences


def _too_long(max_tokens: int) -> str:
    return f"the sentence has more than the limit of {max_tokens} tokens. Give each sentence its own row."


def require_few_sentences(source: "Source", count: int) -> None:
    if count > MAX_SENTENCES:
        raise source.error(f"more than the limit of {MAX_SENTENCES:,} sentences.")


def _table_texts(source: "Source") -> list[tuple[int, str, str]]:
    from explainee.files import Limits, read_table

    limits = Limits(MAX_BYTES, MAX_SENTENCES, row_noun="sentence")
    table = read_table(source, usual=(*TEXT_COLUMNS, *ID_COLUMNS), limits=limits, may_be_ours=False)
    text_column = next((name for name in TEXT_COLUMNS if name in table), None)
    if text_column is None:
        header = ", ".join(table.headers.values())[:300]
        raise source.error(f"no column named text or sentence. The header has: {header}.")
    id_column = next((name for name in ID_COLUMNS if name in table), None)
    if unused := [header for key, header in table.headers.items() if key not in (text_column, id_column)]:
        source.note(f"Columns that are not used: {listed(unused)[:300]}.", warn=False)
    ids = table.labels(id_column) if id_column else map(str, range(1, len(table) + 1))
    return list(zip(table.frame.index, ids, table.text(text_column), strict=True))


def _parsed(
    source: "Source", texts: list[tuple[int, str, str]], language: str, max_tokens: int, progress: Progress
) -> Iterator[tuple[int, Sentence]]:
    # What is sure to be refused is refused before the slow part.
    require_few_sentences(source, len(texts))
    for row, _, text in texts:
        if len(text) > 50 * max_tokens or len(text.split()) > max_tokens:
            raise source.error(_too_long(max_tokens), row)
    sentences = parse_texts([(id, text) for _, id, text in texts], language)
    for done, ((row, _, _), sentence) in enumerate(zip(texts, sentences, strict=True)):
        progress(done / len(texts), "Parsing sentences")
        yield row, sentence
