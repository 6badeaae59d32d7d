"""From ordered messages to planned sentences: what is joined, what is compared, and which template."""

import re
from dataclasses import dataclass
from itertools import groupby
from random import Random

from explainee.narrative import templates
from explainee.narrative.answers import Fact
from explainee.narrative.bigrams import affinity
from explainee.narrative.claims import Direction
from explainee.narrative.key_features import KeyFeature
from explainee.narrative.messages import Message
from explainee.narrative.ordering import Relation
from explainee.narrative.subjects import Subject

MAX_JOINED = 3


@dataclass
class Point:
    """A key feature, with what is said of it besides its value."""

    key: KeyFeature
    relation: Relation
    definition: Message | None = None
    is_compared: bool = False

    @property
    def side(self) -> Direction:
        return self.key.claim.direction

    @property
    def is_absent(self) -> bool:
        """Whether it is a word that the text lacks, or a blank that the model made nothing of."""
        claim = self.key.claim
        return not claim.value if self.key.vocabulary is None else claim.blank and self.key.effect == 0

    @property
    def can_be_compared(self) -> bool:
        return self.key.vocabulary is not None and self.key.vocabulary.can_compare(self.key.claim)

    def fact(self, subject: Subject, *, is_alone: bool) -> Fact:
        aside = self.definition.definition if self.definition else ""
        if self.key.vocabulary is None:
            return Fact("", "", noun=f"“{self.key.name}” ({aside})" if aside else f"“{self.key.name}”")
        return self.key.vocabulary.fact(
            self.key.claim, subject, aside, is_compared=self.is_compared, is_alone=is_alone
        )


@dataclass(frozen=True)
class PlannedSentence:
    points: list[Point]
    facts: list[Fact]
    template: str
    relation: Relation
    connective: str


class Connectives:
    """No connective half of the time. Each use of one halves its weight for the rest of the text."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.weights = {
            relation: dict.fromkeys(options, 1.0) for relation, options in templates.CONNECTIVES.items()
        }

    def draw(self, relation: Relation) -> str:
        if relation is Relation.NONE or self.random.random() < 0.5:
            return ""
        weights = self.weights[relation]
        connective = self.random.choices(list(weights), list(weights.values()))[0]
        weights[connective] /= 2
        return connective


def plan_sentences(
    ordered: list[tuple[Relation, Message]], subject: Subject, random: Random
) -> list[PlannedSentence]:
    points: list[Point] = []
    for relation, message in ordered:
        if message.definition:
            points[-1].definition = message
        else:
            points.append(Point(message.keys[0], relation))
    _choose_comparisons(points)
    connectives, groups = Connectives(random), _groups(points)
    plan: list[PlannedSentence] = []
    used = [templates.OPENING]
    for position, group in enumerate(groups):
        first = group[0]
        # A definition interrupts a list least at its end.
        group = sorted(group, key=lambda point: bool(point.definition))
        facts = [point.fact(subject, is_alone=len(group) == 1) for point in group]
        # A connective joins two sides that the reader has been told, and the first reason follows none.
        is_linked = position and first.side != "little" and not first.is_absent
        # 'Moreover, ... What is more, ...' sounds like a list being read out.
        is_repeat = first.relation is Relation.EXPANSION and plan and plan[-1].connective
        connective = connectives.draw(first.relation) if is_linked and not is_repeat else ""
        is_plain = connective in templates.PLAIN_TURNS or can_be_nouns(group, facts)
        if first.relation is Relation.COMPARISON and not is_plain:
            connective = ""
        sides = [each[0].side for each in groups if not each[0].is_absent]
        is_further = first.side in sides[:position]
        paraphrases = _paraphrases(group, connective, is_further, sides.count(first.side) > 1)
        used.append(_choose(_fitting(paraphrases, group, facts), used, random))
        plan.append(PlannedSentence(group, facts, used[-1], first.relation, connective))
    return plan


def _choose_comparisons(points: list[Point]) -> None:
    """Give figures for one reason, and for the first doubt if it says little without them."""
    # Only the first points of a side are compared, so that the others can still share a sentence.
    reasons = [point for point in points if point.side == "for"][:2]
    doubts = [point for point in points if point.side == "against"][:1]
    reason, doubt = (
        next((each for each in side if each.can_be_compared), None) for side in (reasons, doubts)
    )
    if reason:
        reason.is_compared = True
    if doubt:
        claim = doubt.key.claim
        doubt.is_compared = not (reason and (claim.level or claim.versus_average or claim.value == 0))


def _groups(points: list[Point]) -> list[list[Point]]:
    """Join the points of one side. The main reason and a point with figures keep a sentence to themselves."""
    groups: list[list[Point]] = []
    for _, alike in groupby(
        sorted(points, key=lambda each: each.is_absent), lambda each: (each.side, each.is_absent)
    ):
        group: list[Point] = []
        for point in alike:
            if not group or len(group) == MAX_JOINED or _stands_alone(point) or _stands_alone(group[0]):
                groups.append(group := [])
            group.append(point)
    return groups


def _stands_alone(point: Point) -> bool:
    return point.is_compared or (point.key.claim.strongest and point.side == "for")


def _paraphrases(group: list[Point], connective: str, is_further: bool, is_long: bool) -> tuple[str, ...]:
    first, claim, words = group[0], group[0].key.claim, group[0].key.vocabulary
    if first.is_absent:
        return templates.UNUSED_BLANK if words else templates.ABSENT_WORDS
    if first.side == "little":
        is_plain = words and isinstance(claim.value, float) and not (words.is_time or words.has_phrase(claim))
        if claim.usual_direction and is_plain and len(group) == 1 and not first.definition:
            return templates.MISSING[claim.usual_direction]
        return templates.FIRST["little"]
    if is_further:
        return (templates.CONNECTED if connective else templates.FURTHER)[first.side]
    if connective and first.side == "against":
        bare = ("{facts}",) if connective in templates.PLAIN_TURNS else ()
        worded = [each for each in templates.FIRST["against"] if each.startswith("{things}")]
        # 'On the other hand, it points the other way' says it twice.
        return (*bare, *(each for each in worded if "other" not in each or "other" not in connective))
    # A doubt is called the main one only where others follow it.
    if claim.strongest and len(group) == 1 and (first.side == "for" or is_long):
        return templates.STRONGEST[first.side]
    return templates.FIRST[first.side]


def _fitting(paraphrases: tuple[str, ...], group: list[Point], facts: list[Fact]) -> list[str]:
    """Return the paraphrases whose slot these facts can fill."""
    are_nouns = can_be_nouns(group, facts)
    have_clauses = group[0].key.vocabulary is not None
    are_about_row = all(fact.verb and not fact.topic for fact in facts)
    # A long subject keeps the reader waiting for the verb.
    is_long = sum(len(fact.noun.split()) for fact in facts) > 16
    options = [
        each
        for each in paraphrases
        if (are_nouns or "{things}" not in each)
        and (have_clauses or "{facts}" not in each)
        and (are_about_row or "{also}" not in each)
    ]
    # 'It matters little that ...' and 'are that ... and that ...' are for what cannot be said more simply.
    clumsy = "^{things}" if is_long else "^it " if are_nouns else "{reasons}" if len(facts) > 1 else "^$"
    return [each for each in options if not re.search(clumsy, each)] or options


def can_be_nouns(group: list[Point], facts: list[Fact]) -> bool:
    # Shares are shares of rows of which a clause is true, unless a word such as 'one' can stand for the noun.
    needs_clause = group[0].is_compared and isinstance(group[0].key.claim.value, str) and not facts[0].echo
    return all(fact.noun for fact in facts) and not needs_clause


def _choose(paraphrases: list[str], used: list[str], random: Random) -> str:
    # A reason is 'a further' one only after 'another'.
    if not any("another reason is" in template for template in used):
        paraphrases = [template for template in paraphrases if "further" not in template]
    # Two sentences that are built alike sound mechanical.
    options = [template for template in paraphrases if template not in used] or paraphrases
    return random.choices(options, [affinity(used[-1], template) for template in options])[0]
