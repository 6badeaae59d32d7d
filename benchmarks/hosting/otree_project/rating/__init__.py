"""The least that a word-rating study needs in oTree: no consent, no traps, and only the rating stored."""

import random

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, models, widgets


class C(BaseConstants):
    NAME_IN_URL = "rating"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 150


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    rating = models.IntegerField(choices=list(range(1, 8)), widget=widgets.RadioSelectHorizontal)


class Rate(Page):
    form_model = "player"
    form_fields = ["rating"]

    @staticmethod
    def vars_for_template(player):
        words = ["The", "soup", "was", "cold", "but", "the", "staff", "were", "kind"]
        return {"tokens": [{"word": word, "score": str(random.random())} for word in words]}


page_sequence = [Rate]
