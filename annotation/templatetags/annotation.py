from collections.abc import Mapping

from django import template
from django.utils.safestring import SafeString, mark_safe

from annotation.services.rendering import prose_html
from explainee.design import widgets
from studies.task import Task

register = template.Library()


@register.filter
def prose(text: str, task: Task) -> SafeString:
    return mark_safe(prose_html(task, text))


@register.filter
def direction(text: str) -> SafeString:
    return mark_safe(widgets.direction(text))


@register.filter
def phrase(name: str, words: Mapping[str, str]) -> str:
    return words[name]


@register.filter
def with_amount(text: str, amount: str) -> str:
    # The marks keep a sum of money whole inside right-to-left text.
    return text.replace("{amount}", f"\u2066{amount}\u2069")
