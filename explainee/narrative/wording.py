"""From ordered messages to sentences."""

from dataclasses import dataclass
from random import Random

from explainee.narrative.bigrams import affinity
from explainee.narrative.claims import Claim
from explainee.narrative.messages import Message
from explainee.narrative.ordering import Relation
from explainee.narrative.phrases import fill, paraphrases
from explainee.narrative.roles import Role
from explainee.narrative.templates import CONNECTIVES, OPENING
from explainee.wording import capitalised


@dataclass(frozen=True)
class Sentence:
    """A sentence and what it traces to: a role, or else a source."""

    text: str
    features: tuple[str, ...] = ()
    role: Role | None = None
    source: str = ""
    relation: Relation = Relation.NONE
    """To the sentence before."""
    connective: str = ""
    claims: tuple[Claim, ...] = ()


class Connectives:
    """No connective half of the time. Each use of one halves its weight for the rest of the text."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.weights = {relation: dict.fromkeys(options, 1.0) for relation, options in CONNECTIVES.items()}

    def draw(self, relation: Relation) -> str:
        if relation is Relation.NONE or self.random.random() < 0.5:
            return ""
        weights = self.weights[relation]
        connective = self.random.choices(list(weights), list(weights.values()))[0]
        weights[connective] /= 2
        return connective


def as_sentence(clause: str, connective: str = "") -> str:
    return capitalised(f"{connective}, {clause}." if connective else f"{clause}.")


def realise(plan: list[tuple[Relation, Message]], random: Random, *, numbers: bool) -> list[Sentence]:
    connectives = Connectives(random)
    used = [OPENING]
    side_was_told = False
    sentences: list[Sentence] = []
    for relation, message in plan:
        features = tuple(key.feature for key in message.keys)
        if message.role is None:
            sentences.append(Sentence(message.definition, features, source=message.source, relation=relation))
            continue
        claims = tuple(key.claim for key in message.keys)
        # A connective joins two sides that the reader has been told, and the first reason follows none.
        takes_side = claims[0].direction != "little"
        connective = connectives.draw(relation) if side_was_told and takes_side else ""
        side_was_told = takes_side
        used.append(_choose_template(paraphrases(message.keys[0]), used, random))
        text = as_sentence(fill(used[-1], message.keys, numbers=numbers), connective)
        sentences.append(Sentence(text, features, message.role, "", relation, connective, claims))
    return sentences


def _choose_template(paraphrases: tuple[str, ...], used: list[str], random: Random) -> str:
    # Two sentences that are built alike sound mechanical.
    options = [template for template in paraphrases if template not in used] or list(paraphrases)
    return random.choices(options, [affinity(used[-1], template) for template in options])[0]
