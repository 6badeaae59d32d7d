"""The few features that a justification tells of."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from explainee.narrative.evidence import Evidence, Reading
from explainee.narrative.glossary import Glossary
from explainee.narrative.roles import Role

MAX_PER_ROLE = 3
MAX_FEATURES = 8
MIN_WORD_SHARE = 0.15
"""Of the strongest word's strength. Most texts lack most words, so the thresholds alone let all pass."""

# That a text lacks 'the' is no news to anyone.
_FUNCTION_WORDS = frozenset(
    [
        "a",
        "an",
        "and",
        "are",
        "as",
        "at",
        "be",
        "been",
        "but",
        "by",
        "for",
        "from",
        "had",
        "has",
        "have",
        "he",
        "her",
        "his",
        "i",
        "in",
        "is",
        "it",
        "its",
        "me",
        "my",
        "of",
        "on",
        "or",
        "our",
        "she",
        "so",
        "that",
        "the",
        "their",
        "them",
        "they",
        "this",
        "to",
        "was",
        "we",
        "were",
        "will",
        "with",
        "you",
        "your",
        "'s",
    ]
)


@dataclass(frozen=True)
class KeyFeature:
    feature: str
    name: str
    role: Role
    effect: float
    importance: float
    reading: Reading

    @property
    def strength(self) -> float:
        """What it contributed or, for a missing role, what it failed to contribute."""
        return abs(self.importance - self.effect if self.role.is_missing else self.effect)


def key_features(evidence: Evidence, roles: list[Role], glossary: Glossary, limit: int) -> list[KeyFeature]:
    """The strongest non-negligible features, strongest first, within the caps."""
    effects, importances = evidence.effects, evidence.expectation.importances
    candidates = [
        KeyFeature(
            feature,
            "I" if feature == "i" else feature,
            role,
            float(effects[index]),
            float(importances[index]),
            evidence.readings[index],
        )
        for index, (feature, role) in enumerate(zip(evidence.features, roles, strict=True))
        if role is not Role.NEGLIGIBLE
        and not (evidence.features_are_words and role.is_missing and feature in _FUNCTION_WORDS)
    ]
    if evidence.features_are_words:
        floor = MIN_WORD_SHARE * np.abs(effects).max(initial=0)
        candidates = [key for key in candidates if key.strength >= floor]
    taken: Counter[Role] = Counter()
    ranked = []
    for key in sorted(candidates, key=lambda key: -key.strength):
        taken[key.role] += 1
        if taken[key.role] <= MAX_PER_ROLE:
            ranked.append(key)
    chosen = _with_both_sides(ranked, limit)
    return chosen if evidence.features_are_words else _named(chosen, glossary)


def _with_both_sides(ranked: list[KeyFeature], limit: int) -> list[KeyFeature]:
    """The cap must not hide that there is evidence, or that there is counter-evidence."""
    present = [key for key in ranked if not key.role.is_missing]
    leaders = [key for sign in (1, -1) for key in [k for k in present if np.sign(k.effect) == sign][:1]]
    kept = {key.feature for key in [*leaders, *(key for key in ranked if key not in leaders)][:limit]}
    return [key for key in ranked if key.feature in kept]


def _named(keys: list[KeyFeature], glossary: Glossary) -> list[KeyFeature]:
    names = [glossary.name(key.feature) for key in keys]
    # 'size (cm)' and 'size (kg)' would both be 'size'.
    return [
        replace(key, name=name if names.count(name) == 1 else key.feature.replace("_", " "))
        for key, name in zip(keys, names, strict=True)
    ]
