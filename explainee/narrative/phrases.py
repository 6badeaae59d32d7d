"""The templates that fit some key features, and a template filled with them."""

from collections.abc import Sequence

from explainee.narrative import templates
from explainee.narrative.facts import percentage
from explainee.narrative.key_features import KeyFeature
from explainee.wording import either, listed


def paraphrases(key: KeyFeature) -> tuple[str, ...]:
    claim, words = key.claim, key.vocabulary
    if words is None:
        return templates.WORD_TEMPLATES[claim.direction] if claim.value else templates.ABSENT_WORDS
    if claim.blank and key.effect == 0:
        return templates.UNUSED_BLANK
    if claim.strongest:
        return templates.STRONGEST[claim.direction]
    if claim.usual_direction and words.is_plain_number(claim):
        return templates.MISSING[claim.usual_direction]
    return templates.TEMPLATES[claim.direction]


def fill(template: str, keys: Sequence[KeyFeature], *, numbers: bool) -> str:
    """Words share a sentence. A column has one to itself."""
    key, words = keys[0], keys[0].vocabulary
    if words is None:
        return either(template, second=len(keys) > 1).format(subject=_words(keys, numbers))
    pronoun = "they" if words.is_plural else "it"
    fact = words.fact(key.claim, pronoun if "{subject}" in template else "") + words.comparison(key.claim)
    clause = either(template, second=words.is_plural).format(subject=words.subject, fact=fact)
    return f"{clause} [{_effect(key)}]" if numbers else clause


def label(key: KeyFeature) -> str:
    """The feature as the graphic names it."""
    if key.vocabulary is None:
        return f"“{key.name}”"
    return f"{key.name}: {key.vocabulary.value(key.claim.value)}"


def _words(keys: Sequence[KeyFeature], numbers: bool) -> str:
    quoted = []
    for position, key in enumerate(keys):
        asides = [_effect(key)] if numbers else []
        if key.claim.share is not None:
            of_what = "" if position else " of texts with this outcome"
            asides.insert(0, f"in {percentage(key.claim.share)}{of_what}")
        quoted.append(f"“{key.name}” ({'; '.join(asides)})" if asides else f"“{key.name}”")
    return f"the {'words' if len(keys) > 1 else 'word'} {listed(quoted)}"


def _effect(key: KeyFeature) -> str:
    return f"effect {key.effect:+z.2g}".replace("-", "−")
