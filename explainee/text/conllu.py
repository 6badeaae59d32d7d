"""CoNLL-U as tools write it: also CoNLL-U Plus, and with the labels of another scheme."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import TYPE_CHECKING

from explainee.text import schemes
from explainee.text.schemes import Word
from explainee.text.sentences import Sentence, Token
from explainee.wording import listed

if TYPE_CHECKING:
    from explainee.files import Source

SUFFIXES = (".conllu", ".conllup", ".conll")
COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_DECLARED_COLUMNS = re.compile(r"(?m)^#\s*global\.columns\s*=(.*)$")
# Beside a sentence's words, it can have comments and lines for contractions.
_LINES_PER_TOKEN = 10


@dataclass
class _Block:
    row: int
    id: str
    words: list[Word] = field(default_factory=list)
    heads: list[str] = field(default_factory=list)
    written: dict[int, tuple[int, str]] = field(default_factory=dict)
    """The last word and the form of each contraction, by its first word. They count from 0."""


def is_conllu(source: "Source") -> bool:
    start = _start_of(source)
    has_ten_columns = re.search(r"(?m)^1(\t[^\t\n]*){9}$", start)
    return source.suffix in SUFFIXES or bool(has_ten_columns or _DECLARED_COLUMNS.search(start))


def count_sentences(source: "Source") -> int:
    """Far quicker than reading them."""
    return sum(line.startswith("1\t") for line in source.lines())


def annotated_sentences(source: "Source", max_tokens: int) -> Iterator[tuple[int, Sentence]]:
    """Each with its row."""
    columns = _columns(source)
    # A short sentence may not show its scheme, so all of them decide.
    scheme = schemes.scheme_of(_labels(source, columns))
    if scheme.name:
        source.note(
            f"The relations are those of {scheme.name}, and were translated to Universal Dependencies."
        )
    foreign: set[str] = set()
    for block in _blocks(source, columns, max_tokens):
        if scheme.name or block.written:
            schemes.link(block.words, block.heads)
        relations = scheme.translate(block.words)
        foreign.update(filter(schemes.is_foreign, relations))
        if block.written:
            source.note("Each contraction is read as it is written, as one word.", warn=False)
        yield block.row, Sentence(block.id, tuple(_as_written(block, relations)), bool(block.written))
    if foreign:
        names = listed(sorted(foreign)[:10])
        source.note(f"Some relations are not of Universal Dependencies, and are kept as they are: {names}.")


def _as_written(block: _Block, relations: list[str]) -> Iterator[Token]:
    """People read "zum" and "don't", not "zu dem" and "do n't"."""
    first = 0
    while first < len(block.words):
        last, form = block.written.get(first, (first, block.words[first].form))
        parts = block.words[first : last + 1]
        # The part on which the others hang speaks for them.
        main = next((word for word in parts if word.head is word or word.head not in parts), parts[0])
        yield Token(form, main.lemma_, relations[main.i])
        first = last + 1


def _columns(source: "Source") -> tuple[str, ...]:
    declared = _DECLARED_COLUMNS.search(_start_of(source))
    columns = tuple(declared[1].upper().split()) if declared else COLUMNS
    if "FORM" not in columns:
        raise source.error("global.columns must name the column FORM.")
    return columns


def _start_of(source: "Source") -> str:
    return source.text()[:100_000].replace("\r", "\n")


def _labels(source: "Source", columns: tuple[str, ...]) -> set[str]:
    if "DEPREL" not in columns:
        return set()
    position = columns.index("DEPREL")
    rows = (line.split("\t", len(columns)) for line in source.lines())
    return {values[position].strip().lower() for values in rows if len(values) == len(columns)}


def _blocks(source: "Source", columns: tuple[str, ...], max_tokens: int) -> Iterator[_Block]:
    count = 0
    numbered = enumerate(source.lines(), start=1)
    for is_filled, group in groupby(numbered, key=lambda line: bool(line[1].strip())):
        most = _LINES_PER_TOKEN * max_tokens
        lines = list(islice(group, most + 1)) if is_filled else []
        if len(lines) > most:
            raise source.error(f"the sentence has more than the limit of {max_tokens} tokens.", lines[0][0])
        if not all(_is_comment(line, columns) for _, line in lines):
            count += 1
            yield _block(source, lines, columns, default_id=str(count))


def _is_comment(line: str, columns: tuple[str, ...]) -> bool:
    """Where the words come first, a hashtag starts a line too."""
    return line.startswith("#") and (columns[0] == "ID" or line.count("\t") + 1 != len(columns) > 1)


def _block(
    source: "Source", lines: list[tuple[int, str]], columns: tuple[str, ...], default_id: str
) -> _Block:
    from conllu.exceptions import ParseException
    from conllu.parser import parse_comment_line, parse_id_value

    block = _Block(lines[0][0], default_id)
    for row, line in lines:
        if _is_comment(line, columns):
            block.id = dict(parse_comment_line(line)).get("sent_id") or block.id
            continue
        values = [value.strip() for value in line.strip().split("\t")]
        cells = dict(zip(columns, values, strict=False))
        if len(values) != len(columns) or not cells["FORM"]:
            raise source.error(f"a CoNLL-U line needs {len(columns)} filled columns between tabs.", row)
        position = len(block.words)
        is_next = cells.get("ID") in (None, str(position + 1))
        try:
            number = position + 1 if is_next else parse_id_value(cells["ID"])
        except (ParseException, ValueError) as error:
            raise source.error(f"{cells['ID'][:40]!r} is not a token number.", row) from error
        # 3-4 is a written word that the next lines split; 3.1 is a word left unsaid.
        if isinstance(number, tuple) and number[1] == ".":
            continue
        if (number[0] if isinstance(number, tuple) else number) != position + 1:
            raise source.error(f"token {position + 1} should come next. Is an empty line missing?", row)
        if isinstance(number, tuple):
            block.written[position] = number[2] - 1, cells["FORM"]
        else:
            block.words.append(_word(position, cells))
            block.heads.append(cells.get("HEAD", ""))
    if not block.words:
        raise source.error("the sentence has no tokens.", block.row)
    if any(last >= len(block.words) for last, _ in block.written.values()):
        raise source.error("a contraction spans more words than follow it.", block.row)
    return block


def _word(position: int, cells: dict[str, str]) -> Word:
    given = {name: value for name, value in cells.items() if value not in ("_", "")}
    form = cells["FORM"]
    relation = given.get("DEPREL", "dep").lower()
    return Word(
        position, form, given.get("LEMMA", form), given.get("UPOS", ""), given.get("XPOS", ""), relation
    )
