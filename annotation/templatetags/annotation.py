from collections.abc import Mapping

from django import template
from django.utils.safestring import SafeString, mark_safe

from studies.markdown import to_html
from studies.paradigm import Paradigm

register = template.Library()


@register.filter
def markdown(text: str, paradigm: Paradigm) -> SafeString:
    return mark_safe(to_html(text, paradigm.picture_urls))


@register.filter
def phrase(name: str, words: Mapping[str, str]) -> str:
    return words[name]


@register.filter
def with_amount(text: str, amount: str) -> str:
    # The marks keep a sum of money whole inside right-to-left text.
    return text.replace("{amount}", f"\u2066{amount}\u2069")
