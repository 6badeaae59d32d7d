from django import template

from studies.recruiters.money import format_money

register = template.Library()
register.filter("money", format_money)
