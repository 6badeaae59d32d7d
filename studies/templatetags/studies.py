from typing import Any

from django import template

from studies.models import Study, visible_to

register = template.Library()


@register.simple_tag
def recent_studies(user: Any) -> list[Study]:
    return list(visible_to(user, Study)[:10])


@register.filter
def page_url(study: Study, slug: str) -> str:
    return study.page_url(slug)
