"""Sentences from CoNLL-U, a table or plain text."""

import io
import re
from collections.abc import Iterator
from itertools import groupby
from os import PathLike
from typing import TYPE_CHECKING

from explainee.progress import Progress, silent
from explainee.text.covariates import require_language
from explainee.text.parsing import parse_texts
from explainee.text.sentences import Sentence, Token

if TYPE_CHECKING:
    from explainee.files import Source

MAX_SENTENCES = 50_000
MAX_TOKENS = 200
MAX_TOKEN_CHARACTERS = 200
MAX_ID_CHARACTERS = 100
MAX_BYTES = 100_000_000

CONLLU_COLUMNS = 10
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
TEXT_COLUMNS = ("text", "sentence", "satz")
ID_COLUMNS = ("id", "sentence_id", "sent_id")

Line = tuple[int, str]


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
    source = Source.open(path)
    if len(source.data) > MAX_BYTES:
        raise source.error(f"larger than the limit of {MAX_BYTES // 10**6} MB for sentences.")
    if source.suffix in (".json", ".jsonl", ".pdf", ".doc", ".docx", ".rtf", ".xls", ".ods"):
        raise source.error("sentences are read from CoNLL-U, CSV, TSV, .xlsx or plain text.")

    if source.suffix in TABLE_SUFFIXES:
        numbered = _parsed(source, _table_texts(source), language, max_tokens, progress)
    elif source.suffix in (".conllu", ".conll") or re.search(r"(?m)^1(\t[^\t\n]*){9}$", source.text()):
        numbered = _annotated(source)
    else:
        texts = [(row, str(row), line) for row, line in _lines(source) if line.strip()]
        numbered = _parsed(source, texts, language, max_tokens, progress)
    return checked_sentences(source, numbered, max_tokens)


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
        if max(map(len, sentence.forms)) > MAX_TOKEN_CHARACTERS:
            raise source.error(f"a token is longer than the limit of {MAX_TOKEN_CHARACTERS} characters.", row)
        sentences.append(sentence)
        _require_few(source, len(sentences))
    if not sentences:
        raise source.error("there are no sentences in it.")
    return sentences


def _too_long(max_tokens: int) -> str:
    return f"the sentence has more than the limit of {max_tokens} tokens. Give each sentence its own row."


def _require_few(source: "Source", count: int) -> None:
    if count > MAX_SENTENCES:
        raise source.error(f"more than the limit of {MAX_SENTENCES:,} sentences.")


def _lines(source: "Source") -> Iterator[Line]:
    for row, line in enumerate(io.StringIO(source.text(), newline=None), start=1):
        yield row, line.rstrip("\n")


def _table_texts(source: "Source") -> list[tuple[int, str, str]]:
    from explainee.files import column_key, read_table

    # Naming the column lets the reader tell a header from a title above it.
    head = "" if source.suffix == ".xlsx" else source.text()[:5000]
    cells = map(column_key, re.split(r'[,;|"\t\r\n]', head))
    table = read_table(source, required=[cell for cell in cells if cell in TEXT_COLUMNS][:1])
    text_column = next((name for name in TEXT_COLUMNS if name in table), None)
    if text_column is None:
        header = ", ".join(table.headers.values())[:300]
        raise source.error(f"no column named text or sentence. The header has: {header}.")
    id_column = next((name for name in ID_COLUMNS if name in table), None)
    ids = table.text(id_column) if id_column else map(str, range(1, len(table) + 1))
    return list(zip(table.frame.index, ids, table.text(text_column), strict=True))


def _parsed(
    source: "Source", texts: list[tuple[int, str, str]], language: str, max_tokens: int, progress: Progress
) -> Iterator[tuple[int, Sentence]]:
    # What is sure to be refused is refused before the slow part.
    _require_few(source, len(texts))
    for row, _, text in texts:
        if len(text.split()) > max_tokens or len(text) > 50 * max_tokens:
            raise source.error(_too_long(max_tokens), row)
    sentences = parse_texts([(id, text) for _, id, text in texts], language)
    for done, ((row, _, _), sentence) in enumerate(zip(texts, sentences, strict=True)):
        progress(done / len(texts), "Parsing sentences")
        yield row, sentence


def _annotated(source: "Source") -> Iterator[tuple[int, Sentence]]:
    count = 0
    for filled, group in groupby(_lines(source), key=lambda line: bool(line[1].strip())):
        block = list(group)
        if filled and not all(line.startswith("#") for _, line in block):
            count += 1
            yield block[0][0], _annotated_sentence(source, block, default_id=str(count))


def _annotated_sentence(source: "Source", block: list[Line], default_id: str) -> Sentence:
    from conllu.exceptions import ParseException
    from conllu.parser import parse_comment_line, parse_id_value

    comments = dict(pair for _, line in block if line.startswith("#") for pair in parse_comment_line(line))
    tokens: list[Token] = []
    has_multiword = False
    for row, line in block:
        if line.startswith("#"):
            continue
        cells = [cell.strip() for cell in line.strip().split("\t")]
        if len(cells) != CONLLU_COLUMNS or not cells[1]:
            raise source.error(f"a CoNLL-U line needs {CONLLU_COLUMNS} filled columns between tabs.", row)
        try:
            number = parse_id_value(cells[0])
        except ParseException as error:
            raise source.error(f"{cells[0][:40]!r} is not a token number.", row) from error
        if isinstance(number, tuple):
            # 3-4 is a written word that the next lines split; 3.1 is a word left unsaid.
            has_multiword |= number[1] == "-"
        elif number != len(tokens) + 1:
            raise source.error(f"token {len(tokens) + 1} should come next. Is an empty line missing?", row)
        else:
            form, lemma, relation = cells[1], cells[2], cells[7]
            tokens.append(
                Token(form, form if lemma == "_" else lemma, "dep" if relation == "_" else relation)
            )
    if not tokens:
        raise source.error("the sentence has no tokens.", block[0][0])
    return Sentence(comments.get("sent_id") or default_id, tuple(tokens), has_multiword)
