"""A researcher's Markdown. It can neither run anything nor call a third party."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

_markdown = MarkdownIt("commonmark", {"html": False}).enable("table")


def _file_name(image: Token) -> str:
    return unquote(str(image.attrs["src"]))


def _image(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Mapping[str, Any]) -> str:
    """Only the study's own pictures are shown. Of any other, its description is."""
    description = escape(tokens[index].content)
    url = env["pictures"].get(_file_name(tokens[index]))
    return f'<img src="{url}" alt="{description}">' if url else description


_markdown.add_render_rule("image", _image)


def to_html(text: str, picture_urls: Mapping[str, str]) -> str:
    html = _markdown.render(text, {"pictures": picture_urls})
    return html.replace("<a href=", '<a target="_blank" rel="noreferrer" href=')


def pictures_named_in(text: str) -> list[str]:
    """Those given by a bare file name."""
    inline = (child for token in _markdown.parse(text) for child in token.children or ())
    return [name for token in inline if token.type == "image" and "/" not in (name := _file_name(token))]
