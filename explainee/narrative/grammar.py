"""Articles, plurals, agreement and lists, from the inflect library."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

# inflect has no way from a plural verb to its singular, which is the plural of the noun but for these.
_THIRD_PERSON = {"be": "is", "die": "dies", "do": "does", "have": "has"}


@cache
def _engine() -> Any:
    # Imported here, since the web process loads this package and words nothing.
    import inflect

    return inflect.engine()


@lru_cache(maxsize=4096)
def _article(word: str) -> str:
    return _engine().a(word).split()[0]


def with_article(phrase: str) -> str:
    first = phrase.lstrip("“").split()
    return f"{_article(first[0]) if first else 'a'} {phrase}"


@lru_cache(maxsize=4096)
def plural(noun: str) -> str:
    return _engine().plural_noun(noun)


@lru_cache(maxsize=4096)
def singular(noun: str) -> str:
    return _engine().singular_noun(noun) or noun


@lru_cache(maxsize=4096)
def plural_verb(verb: str) -> str:
    """Return 'have' for 'has', and 'do not own' for 'does not own'."""
    first, *rest = verb.split()
    return " ".join([_engine().plural_verb(first), *rest])


def third_person(verb: str) -> str:
    """Return 'rises' for 'rise', and 'is late' for 'be late'."""
    first, *rest = verb.split()
    return " ".join([_THIRD_PERSON.get(first) or plural(first), *rest])


def joined(phrases: Sequence[str]) -> str:
    """Return 'a, b and c', with a comma before the last 'and' if a phrase has an 'and' of its own."""
    if len(phrases) == 1:
        return phrases[0]
    if any(" and " in phrase for phrase in phrases):
        return f"{', '.join(phrases[:-1])}, and {phrases[-1]}"
    return _engine().join(list(phrases), sep=",", final_sep="")
