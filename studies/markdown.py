"""Markdown, as researchers and language models write it. It can run nothing, and calls no third party."""

import re
from collections.abc import Mapping, Sequence
from html import escape, unescape
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_PRODUCT = re.compile(r"(?<=[0-9A-Za-z)])\*+(?=[0-9A-Za-z(])")


class _ItemMarkdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Allow web addresses and pictures' names. A link into the study could withdraw from it."""
        return re.fullmatch(r"(?i)https?://.+|[^/:?#]+\.(png|jpe?g)", url) is not None


_pages = MarkdownIt("commonmark", {"html": False}).enable("table")
# An indented line or a line such as "[1]: source" is more likely plain text than code or a definition.
_items = (
    _ItemMarkdown("commonmark", {"html": False, "breaks": True})
    .enable("table")
    .disable(["code", "reference"])
)
_captions = MarkdownIt("zero").enable(["emphasis", "backticks", "newline"])


def _file_name(image: Token) -> str:
    return unquote(str(image.attrs["src"]))


def _image(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Mapping[str, Any]) -> str:
    """Only the study's own pictures are shown. Of any other, its description is."""
    description = escape(tokens[index].content)
    url = env["pictures"].get(_file_name(tokens[index]))
    return f'<img src="{url}" alt="{description}">' if url else description


def _keep_products(state: StateInline, silent: bool) -> bool:
    """The asterisks of 2*3*4 and of x**2 are arithmetic, and no emphasis."""
    if not (found := _PRODUCT.match(state.src, state.pos)):
        return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


for _each in (_pages, _items):
    _each.add_render_rule("image", _image)
for _each in (_items, _captions):
    _each.inline.ruler.before("emphasis", "products", _keep_products)


def to_html(text: str, picture_urls: Mapping[str, str]) -> str:
    return _opening_new_tabs(_pages.render(text, {"pictures": picture_urls}))


def item_html(text: str, picture_urls: Mapping[str, str]) -> str:
    """Return a text of an item. Its headings stay out of the page's outline, and its tables can scroll."""
    html = _items.render(text, {"pictures": picture_urls})
    html = re.sub(r"<h\d>", '<p class="heading">', re.sub(r"</h\d>", "</p>", html))
    html = re.sub(r'(<t[hd]) style="text-align:(\w+)"', r'\1 class="\2"', html)
    return _opening_new_tabs(html.replace("<table>", '<table tabindex="0">'))


def caption_html(text: str) -> str:
    """Return an option's text, with emphasis and code, but nothing that could be clicked."""
    return _captions.renderInline(text)


def visible_text(html: str) -> str:
    lines = re.sub(r"\s*</t[hd]>\s*<t[hd][^>]*>", " | ", html.replace("<li>", "• "))
    return re.sub(r"\n+", "\n", unescape(re.sub("<[^>]*>", "", lines))).strip()


def _opening_new_tabs(html: str) -> str:
    return html.replace("<a href=", '<a target="_blank" rel="noreferrer" href=')


def links_in(text: str) -> list[str]:
    """Return the web addresses that an item's text links to."""
    inline = (
        child for token in _items.parse(text if "://" in text else "") for child in token.children or ()
    )
    return [
        link for token in inline if token.type == "link_open" and "://" in (link := str(token.attrs["href"]))
    ]


def pictures_named_in(text: str) -> list[str]:
    """Those given by a bare file name."""
    inline = (child for token in _pages.parse(text if "![" in text else "") for child in token.children or ())
    return [name for token in inline if token.type == "image" and "/" not in (name := _file_name(token))]
