from django import template
from django.contrib.auth.models import User

from explainee.wording import counted
from studies.admin import manual
from studies.models import Study, visible_to

register = template.Library()
register.filter(counted)
register.filter(manual.help_for)
register.simple_tag(manual.address_of, name="manual")


@register.simple_tag
def recent_studies(user: User) -> list[Study]:
    return list(visible_to(user, Study)[:10])


@register.filter
def page_url(study: Study, slug: str) -> str:
    return study.page_url(slug)
