"""Noun phrases for key features, and templates filled with them."""

from collections.abc import Sequence

from explainee.narrative.key_features import KeyFeature
from explainee.narrative.names import is_noun_phrase, is_plural
from explainee.wording import either, listed

YES_OR_NO = ("yes", "no", "true", "false")


def fill(template: str, keys: Sequence[KeyFeature], *, are_words: bool, numbers: bool) -> str:
    if are_words:
        subject, plural = _words(keys, numbers), len(keys) > 1
    else:
        subject = listed(_phrases(keys, numbers))
        plural = len(keys) > 1 or (_takes_article(keys[0]) and is_plural(keys[0].name))
    noun = "word" if are_words else "factor"
    agreed = either(template, second=plural)
    return agreed.format(subject=subject, factor=f"these {noun}s" if len(keys) > 1 else f"this {noun}")


def label(key: KeyFeature, *, are_words: bool) -> str:
    """The feature as the graphic names it."""
    if are_words:
        return f"“{key.name}”"
    state = key.reading.category or key.reading.level
    return f"{key.name}: {state}" if state else key.name


def _takes_article(key: KeyFeature) -> bool:
    return is_noun_phrase(key.name) and key.reading.category.casefold() not in YES_OR_NO


def _phrases(keys: Sequence[KeyFeature], numbers: bool) -> list[str]:
    """'the low income and savings' where all are low, and else each with its own article and level."""
    phrases = [_phrase(key) + _effect(key, numbers) for key in keys]
    if all(map(_takes_article, keys)) and len({_level(key) for key in keys}) == 1:
        return [phrases[0], *(phrase.removeprefix(f"the {_level(keys[0])}") for phrase in phrases[1:])]
    return phrases


def _level(key: KeyFeature) -> str:
    # A missing role speaks of what the feature usually does, which has nothing to do with its value here.
    return "" if key.role.is_missing or not key.reading.level else f"{key.reading.level} "


def _phrase(key: KeyFeature) -> str:
    level = _level(key)
    category = f" ({key.reading.category})" if key.reading.category and not key.role.is_missing else ""
    if _takes_article(key):
        return f"the {level}{key.name}{category}"
    if key.reading.category.casefold() in YES_OR_NO:
        return f"the answer to “{key.name}”{category}"
    return f"the {level}value of “{key.name}”{category}"


def _words(keys: Sequence[KeyFeature], numbers: bool) -> str:
    quoted = listed([f"“{key.name}”{_effect(key, numbers)}" for key in keys])
    absent = " (not in this text)" if all(key.reading.absent for key in keys) else ""
    return f"the {'words' if len(keys) > 1 else 'word'} {quoted}{absent}"


def _effect(key: KeyFeature, numbers: bool) -> str:
    return f" (effect {key.effect:+.2g})".replace("-", "−") if numbers else ""
