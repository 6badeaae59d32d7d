"""The order of the messages, and the discourse relation that joins each to the one before."""

from enum import StrEnum
from random import Random
from typing import get_args

from explainee.narrative.claims import Direction
from explainee.narrative.messages import PREDICTION, Message, jaccard


class Relation(StrEnum):
    EXPANSION = "expansion"
    COMPARISON = "comparison"
    NONE = "none"


# The chance of each relation given the one before (None at the start), counted from 5,012 relations of
# the GDTB corpus (github.com/amir-zeldes/gum, annotations CC BY 4.0).
TRANSITIONS: dict[Relation | None, dict[Relation, float]] = {
    None: {Relation.EXPANSION: 0.551, Relation.COMPARISON: 0.026, Relation.NONE: 0.423},
    Relation.EXPANSION: {Relation.EXPANSION: 0.716, Relation.COMPARISON: 0.172, Relation.NONE: 0.112},
    Relation.COMPARISON: {Relation.EXPANSION: 0.621, Relation.COMPARISON: 0.241, Relation.NONE: 0.138},
    Relation.NONE: {Relation.EXPANSION: 0.689, Relation.COMPARISON: 0.203, Relation.NONE: 0.108},
}
SMOOTHING = 0.01
"""Added to J, so that a message about other entities stays possible."""


def possible_relations(first: Message, second: Message) -> list[Relation]:
    """The paper's four rules. The prediction counts as a core message in its own favour."""
    if first.definition or second.definition:
        return [Relation.EXPANSION, Relation.NONE] if first.shares_feature(second) else [Relation.NONE]
    same_side = _favours_prediction(first) == _favours_prediction(second)
    return [Relation.EXPANSION if same_side else Relation.COMPARISON, Relation.NONE]


def order(core: list[Message], definitions: list[Message], random: Random) -> list[tuple[Relation, Message]]:
    """Everything that follows the prediction. Strong messages tend to come before weak ones."""
    core, definitions = list(core), list(definitions)
    previous = topic = PREDICTION
    relation: Relation | None = None
    plan = []
    while core or definitions:
        # Away from the sentence that brings up its feature, a definition reads as a non sequitur.
        due = [message for key in topic.keys for message in definitions if message.keys == (key,)]
        candidates = due[:1] or _next_points(core)
        steps = [
            (next_, message) for message in candidates for next_ in possible_relations(previous, message)
        ]
        weights = [
            TRANSITIONS[relation][next_]
            * (jaccard(topic.entities, message.entities) + SMOOTHING)
            * message.strength
            for next_, message in steps
        ]
        relation, previous = random.choices(steps, weights)[0]
        plan.append((relation, previous))
        if previous.definition:
            definitions.remove(previous)
        else:
            core.remove(previous)
            topic = previous
    return plan


def _next_points(core: list[Message]) -> list[Message]:
    """Return the messages that may come next: reasons, then doubts, then what matters little.

    A side is told to its end so that its messages can share sentences, and its strongest message opens it.
    """
    sides = ([each for each in core if each.keys[0].claim.direction == side] for side in get_args(Direction))
    side = next(filter(None, sides))
    return [message for message in side if message.keys[0].claim.strongest] or side


def _favours_prediction(message: Message) -> bool:
    return message.role is None or message.keys[0].favours_prediction
