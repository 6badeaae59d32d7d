"""A yes or a no as a statement, from what the column's name suggests. A glossary's phrase does better."""

import re

from explainee.narrative.names import is_noun_phrase, is_plural, is_state

_PERSONS = {
    "borrower", "buyer", "citizen", "client", "customer", "drinker", "driver", "employee", "graduate",
    "homeowner", "member", "owner", "parent", "resident", "smoker", "student", "subscriber", "user",
    "veteran", "worker",
}  # fmt: skip
_VERBS = {"drinks", "drives", "exercises", "lives", "owns", "rents", "smokes", "takes", "uses", "works"}
_COUNTABLE = {
    "accident", "account", "attack", "car", "card", "claim", "complaint", "contract", "conviction", "cough",
    "default", "degree", "discount", "fever", "garage", "garden", "guarantor", "home", "house", "job", "loan",
    "mortgage", "partner", "phone", "plan", "pool", "referral", "stroke", "subscription",
}  # fmt: skip
_UNCOUNTABLE = re.compile(r"(?:ship|sion|ance|ence|ity|ness|ia|itis|osis|asthma|betes|cancer|disease|pain)$")


def answer_clause(name: str, *, yes: bool) -> str:
    first, _, rest = name.partition(" ")
    if first in _VERBS:
        verb = first if yes else f"does not {first.removesuffix('s')}"
        return f"this person {verb} {_with_article(rest)}".strip()
    subject = rest if first in ("is", "was", "has", "had") and rest else name
    head = subject.split()[-1]
    if head in _PERSONS:
        return f"this person {'was' if first == 'was' else 'is'} {'' if yes else 'not '}{_a(subject)}"
    is_thing = head in _COUNTABLE or is_plural(subject) or _UNCOUNTABLE.search(head)
    if (
        is_thing
        and is_noun_phrase(subject)
        and not is_state(subject.split()[0])
        and first not in ("is", "was")
    ):
        return f"the record shows {_with_article(subject) if yes else f'no {subject}'}"
    if is_state(subject) or first in ("is", "was"):
        return f"this case is marked “{'' if yes else 'not '}{subject}”"
    return f"“{name}” is marked “{'yes' if yes else 'no'}”"


def _with_article(phrase: str) -> str:
    words = phrase.split()
    has_one = bool({"a", "an", "the", "at", "in", "from"} & set(words))
    return _a(phrase) if words and words[-1] in _COUNTABLE and not has_one else phrase


def _a(phrase: str) -> str:
    return f"{'an' if re.match(r'(?!us|uni|eu)[aeiou]', phrase) else 'a'} {phrase}"
