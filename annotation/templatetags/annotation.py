from django import template
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

register = template.Library()

# Without HTML and images: a researcher's text can neither run anything nor call a third party.
_markdown = MarkdownIt("commonmark", {"html": False}).disable("image").enable("table")


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(_markdown.render(text).replace("<a href=", '<a target="_blank" rel="noreferrer" href='))
