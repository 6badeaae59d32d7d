"""A yes or a no as a statement, from what the column's name suggests. A glossary's phrase does better."""

import re
from dataclasses import dataclass
from functools import lru_cache

from explainee.narrative import lexicon
from explainee.narrative.grammar import plural, plural_verb, singular, with_article
from explainee.narrative.names import head_noun, is_noun_phrase, is_plural, is_state
from explainee.narrative.subjects import Subject

_ABSTRACT = re.compile(r"(?:ship|sion|ance|ence|ity|ness|ia|itis|osis)$")
# A 0 under 'severity' or 'performance' need not mean that there is none, so fewer endings count here.
_CAN_BE_HAD = re.compile(r"(?:ship|illness|ia|itis|osis|history)$")
_TAKE_AN_ARTICLE = lexicon.COUNTABLE | {
    "allowance", "balance", "capacity", "density", "distance", "licence", "membership", "pension",
    "probability", "quantity", "thickness",
}  # fmt: skip
_PAST_VERBS = {past: verb for verb, past in lexicon.PAST_TENSES.items() if past} | {"had": "have"}


@dataclass(frozen=True)
class Fact:
    """What a row holds in one column, as a clause and perhaps also as a noun phrase.

    With a `verb`, the clause is about the row ('has' 'no partner') or about its `topic` ('income' 'is'
    'low'). Without one, `rest` is the whole clause.
    """

    verb: str
    rest: str
    topic: str = ""
    noun: str = ""
    """Follows 'their', 'its' or 'the', as 'high income' does."""
    is_plural: bool = False
    echo: str = ""
    """Says the same of other rows, as in '46% of them have one'."""


def is_thing(name: str) -> bool:
    """Return whether a row can be said to have it."""
    head = head_noun(name).lower()
    is_known = head in lexicon.COUNTABLE | lexicon.UNCOUNTABLE or is_plural(name) or _CAN_BE_HAD.search(head)
    return (
        bool(is_known) and is_noun_phrase(name) and not re.match(r"\w+[^e]ed |can |needs |wants |not? ", name)
    )


def is_uncountable(name: str) -> bool:
    head = head_noun(name).lower()
    return head in lexicon.UNCOUNTABLE or (bool(_ABSTRACT.search(head)) and head not in _TAKE_AN_ARTICLE)


def possession(name: str, *, yes: bool) -> str:
    """Return 'a partner', 'paperless billing' or 'no partner'."""
    name = re.sub(r"^(?:an?|any) ", "", name)
    if not yes:
        return f"no {name}"
    return name if is_plural(name) or is_uncountable(name) else with_article(name)


def having(thing: str, subject: Subject, noun: str = "") -> Fact:
    """Return that the row has the `thing`, which comes with its article or with 'no'."""
    is_many = is_plural(thing)
    if thing.startswith("no "):
        echo = "do not have it" if is_uncountable(thing) else "have none"
    else:
        echo = "have one" if re.match("an? ", thing) else "have them" if is_many else "have it"
    if subject.possessive:
        return Fact("has", thing, noun=noun, is_plural=is_many, echo=echo)
    return Fact("", f"there {'are' if is_many else 'is'} {thing}", echo=echo)


@lru_cache(maxsize=4096)
def answer(name: str, subject: Subject, *, yes: bool) -> Fact:
    name = re.sub(r"(?<=\w) (?:flag|indicator|ind|yes|true)$", "", name)
    first, _, rest = name.partition(" ")
    bare = rest if first in ("is", "was", "has", "had") and rest else name
    head, no = head_noun(bare), "" if yes else "not "
    if first in ("has", "had") and rest and rest not in _PAST_VERBS and not is_state(rest.split()[0]):
        if first == "had":
            return _about(subject, "had", possession(rest, yes=yes))
        return having(possession(rest, yes=yes), subject)
    if name == "overtime" and subject.is_person:
        return Fact("works" if yes else "does not work", name)
    first = "smokes" if name == "smoking" else first
    if first in lexicon.HABITS:
        verb = first if yes else f"does not {plural_verb(first)}"
        is_object = rest and is_thing(rest) and rest.split()[0] not in lexicon.PREPOSITIONS
        rest = possession(rest, yes=True) if is_object else rest
        return _about(subject, verb, rest, is_personal=first not in ("takes", "uses"))
    if bare in _PAST_VERBS and first not in ("is", "was"):
        return _about(subject, bare if yes else f"did not {_PAST_VERBS[bare]}", "")
    be = "was" if first == "was" or bare in lexicon.EVENTS else "is"
    if head in lexicon.PERSONS:
        echo = f"are {no}{plural(bare) if head == bare.split()[-1] else ''}".strip()
        return _about(subject, be, no + with_article(bare), echo, is_personal=True)
    if is_state(bare):
        return _about(subject, be, no + bare, is_personal=bare in lexicon.PERSONAL_STATES)
    if first not in ("is", "was", "has", "had") and is_thing(bare):
        return having(possession(bare, yes=yes), subject)
    if first in ("is", "was") and singular(head) in lexicon.THINGS | lexicon.COUNTABLE:
        return _about(subject, be, no + with_article(bare))
    # One column of a category that was split into several, such as sex_male.
    if (found := re.fullmatch(rf"(.*\b(?:{'|'.join(sorted(lexicon.CODES))})) (.+)", name)) and name == bare:
        return Fact("is", f"{no}“{found[2]}”", topic=found[1])
    return Fact("", f"“{bare if first == 'is' else name}” {'applies' if yes else 'does not apply'}")


def _about(subject: Subject, verb: str, rest: str, echo: str = "", *, is_personal: bool = False) -> Fact:
    # A smoker is a person, but the row may be that person's loan or visit.
    if is_personal and not subject.is_person:
        return Fact("", f"the person {verb} {rest}".strip())
    return Fact(verb, rest, echo=echo)
