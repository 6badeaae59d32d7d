"""The paragraphs of a corpus, each with the place that it can be cited by."""

import re
from collections.abc import Iterator
from itertools import islice
from os import PathLike
from typing import NamedTuple

from pydantic import BaseModel

from explainee.files import Source, read_json_lines, read_table
from explainee.files.understood import ROWS_SHOWN
from explainee.wording import counted

_WIKITEXT_TITLE = re.compile(r"\s*= ([^=].*) =\s*")


class Article(BaseModel):
    text: str
    title: str | None = None
    url: str | None = None


class Paragraph(NamedTuple):
    text: str
    title: str
    place: str


def paragraphs(path: str | PathLike[str] | Source) -> Iterator[Paragraph]:
    """From plain text, WikiText, or JSON Lines or a table with `text` and perhaps `title` and `url`."""
    source = Source.open(path)
    found = _paragraphs_in(source)
    first = list(islice(found, ROWS_SHOWN))
    yield from first
    count = len(first)
    for paragraph in found:
        count += 1
        yield paragraph
    source.understood.show(counted(count, "paragraph"), Paragraph._fields, first)


def _paragraphs_in(source: Source) -> Iterator[Paragraph]:
    if not source.data.strip():
        raise source.error("the file is empty.")
    if source.suffix in (".jsonl", ".ndjson", ".json"):
        for row, article in read_json_lines(source, Article):
            yield _paragraph(article.text, article.title or "", article.url or "", source, row)
    elif source.suffix in (".csv", ".tsv", ".xlsx"):
        yield from _table_paragraphs(source)
    elif source.suffix in (".pdf", ".doc", ".docx", ".rtf", ".html", ".xml"):
        raise source.error("a corpus is read from plain text, JSON Lines, CSV or .xlsx.")
    else:
        yield from _plain_paragraphs(source)


def _table_paragraphs(source: Source) -> Iterator[Paragraph]:
    table = read_table(source, required=["text"], may_be_ours=False)
    blanks = [""] * len(table)
    titles = table.labels("title", allow_blank=True) if "title" in table else blanks
    urls = table.labels("url", allow_blank=True) if "url" in table else blanks
    texts = table.text("text", allow_blank=True)
    for row, text, title, url in zip(texts.index, texts, titles, urls, strict=True):
        yield _paragraph(text, title, url, source, row)


def _plain_paragraphs(source: Source) -> Iterator[Paragraph]:
    title, start = "", 0
    lines: list[str] = []
    for row, line in enumerate([*source.text().splitlines(), ""], start=1):
        if heading := _WIKITEXT_TITLE.fullmatch(line):
            title = "" if "<unk>" in line else _detokenised(heading[1])
        elif text := line.strip():
            start = start if lines else row
            lines.append(text)
        # A line that ends within a sentence was wrapped, and goes on in the next.
        if lines and (not line.strip() or line.rstrip().endswith((".", "!", "?", "="))):
            yield _paragraph(_detokenised(" ".join(lines)), title, "", source, start)
            lines = []


def _paragraph(text: str, title: str, url: str, source: Source, row: int) -> Paragraph:
    title = title.strip()[:100]
    return Paragraph(
        text, title, url.strip() or f"{source.name}, row {row}" + (f" ({title})" if title else "")
    )


def _detokenised(text: str) -> str:
    text = re.sub(r" @(.)@ ", r"\1", text)
    text = re.sub(r'" ([^"]+) "(?= |$)', r'"\1"', text) if text.endswith(" .") else text
    return re.sub(r" (?=[,.;:!?%)\]](?: |$)|'s\b|n't\b)|(?<=[(\[]) ", "", text)
