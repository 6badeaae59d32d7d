"""The few features that a justification tells of."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from explainee.narrative.claims import Claim, claim_about
from explainee.narrative.evidence import Evidence
from explainee.narrative.facts import Vocabulary
from explainee.narrative.glossary import Glossary
from explainee.narrative.lexicon import FUNCTION_WORDS
from explainee.narrative.roles import Role

MAX_PER_ROLE = 3
MAX_PER_MISSING_ROLE = 1
"""For columns. What did not matter must not crowd out what did."""
MAX_FEATURES = 5
MIN_WORD_SHARE = 0.15
"""Of the strongest word's strength. Most texts lack most words, so the thresholds alone let all pass."""


@dataclass(frozen=True)
class KeyFeature:
    feature: str
    name: str
    role: Role
    effect: float
    strength: float
    """What it contributed or, for a missing role, what it failed to contribute."""
    claim: Claim
    vocabulary: Vocabulary | None
    """None for a word of a text."""

    @property
    def favours_prediction(self) -> bool:
        direction = self.claim.direction
        return self.role.favours_prediction if direction == "little" else direction == "for"


def key_features(evidence: Evidence, roles: list[Role], glossary: Glossary, limit: int) -> list[KeyFeature]:
    """The strongest non-negligible features, strongest first, within the caps."""
    effects, importances = evidence.effects.tolist(), evidence.expectation.importances.tolist()
    strengths = {
        index: abs(importances[index] - effects[index] if role.is_missing else effects[index])
        for index, role in enumerate(roles)
        if role is not Role.NEGLIGIBLE
    }
    ranked = sorted(strengths, key=lambda index: -strengths[index])
    if evidence.features_are_words:
        floor = MIN_WORD_SHARE * max(map(abs, effects), default=0)
        # That a text lacks 'the' is no news to anyone.
        is_news = [
            not (role.is_missing and word in FUNCTION_WORDS)
            for word, role in zip(evidence.features, roles, strict=True)
        ]
        ranked = [index for index in ranked if is_news[index] and strengths[index] >= floor]
    chosen = _with_both_sides(_capped(ranked, roles, evidence.features_are_words), roles, effects, limit)
    features = [evidence.features[index] for index in chosen]
    if evidence.features_are_words:
        names = ["I" if word == "i" else word for word in features]
    else:
        names = glossary.distinct_names(features)
    return [
        KeyFeature(
            feature,
            name,
            roles[index],
            effects[index],
            strengths[index],
            claim_about(evidence, index, roles[index]),
            None
            if evidence.features_are_words
            else Vocabulary(feature, name, evidence.profiles[feature], glossary),
        )
        for index, feature, name in zip(chosen, features, names, strict=True)
    ]


def _capped(ranked: list[int], roles: list[Role], are_words: bool) -> list[int]:
    taken: Counter[Role] = Counter()
    kept = []
    for index in ranked:
        role = roles[index]
        taken[role] += 1
        if taken[role] <= (MAX_PER_MISSING_ROLE if role.is_missing and not are_words else MAX_PER_ROLE):
            kept.append(index)
    return kept


def _with_both_sides(ranked: list[int], roles: list[Role], effects: Sequence[float], limit: int) -> list[int]:
    """The cap must not hide that there is evidence, or that there is counter-evidence."""
    present = [index for index in ranked if not roles[index].is_missing]
    leaders = [index for sign in (1, -1) for index in [i for i in present if np.sign(effects[i]) == sign][:1]]
    kept = [*leaders, *(index for index in ranked if index not in leaders)][:limit]
    return [index for index in ranked if index in kept]
