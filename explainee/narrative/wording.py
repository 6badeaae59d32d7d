"""From ordered messages to sentences."""

from dataclasses import dataclass
from random import Random

from explainee.narrative.bigrams import affinity
from explainee.narrative.evidence import Evidence
from explainee.narrative.messages import Message
from explainee.narrative.ordering import Relation
from explainee.narrative.phrases import fill
from explainee.narrative.roles import Role
from explainee.narrative.templates import CONNECTIVES, OPENING, PLAIN_TEMPLATES, TEMPLATES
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


def realise(
    plan: list[tuple[Relation, Message]], evidence: Evidence, random: Random, *, numbers: bool
) -> list[Sentence]:
    connectives = Connectives(random)
    templates = TEMPLATES if evidence.usual_is_known else PLAIN_TEMPLATES
    previous = OPENING
    sentences: list[Sentence] = []
    for relation, message in plan:
        features = tuple(key.feature for key in message.keys)
        if message.role is None:
            sentences.append(Sentence(message.definition, features, source=message.source, relation=relation))
            continue
        # The first reason is no addition to anything, so it takes no connective.
        connective = connectives.draw(relation) if sentences else ""
        previous = _choose_template(
            templates[message.role], previous, random, after_connective=bool(connective)
        )
        clause = fill(previous, message.keys, are_words=evidence.features_are_words, numbers=numbers)
        sentences.append(
            Sentence(as_sentence(clause, connective), features, message.role, "", relation, connective)
        )
    return sentences


def _choose_template(
    paraphrases: tuple[str, ...], previous: str, random: Random, *, after_connective: bool
) -> str:
    # 'However, ..., but ...' turns twice in one sentence, and two sentences that end alike sound mechanical.
    options = [
        template
        for template in paraphrases
        if not (after_connective and ", but " in template) and template.split()[-2:] != previous.split()[-2:]
    ] or list(paraphrases)
    return random.choices(options, [affinity(previous, template) for template in options])[0]
