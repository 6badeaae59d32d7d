"""What a row holds in one column, in words."""

import re
from dataclasses import dataclass, replace

from explainee.narrative import lexicon
from explainee.narrative.answers import Fact, answer, having, is_thing, is_uncountable
from explainee.narrative.claims import Claim
from explainee.narrative.glossary import Glossary
from explainee.narrative.grammar import singular, with_article
from explainee.narrative.names import head_noun, is_coded, is_noun_phrase, is_plural, is_state
from explainee.narrative.profiles import Profile
from explainee.narrative.subjects import Subject
from explainee.narrative.values import average_texts, range_text, value_text

BLANK = "not recorded"
_SPAN = re.compile(r"(?:\d+|one|two|three|four|five|six|ten)[ -](?:day|week|month|year)", re.IGNORECASE)


@dataclass(frozen=True)
class Vocabulary:
    """The words for one column."""

    feature: str
    name: str
    profile: Profile
    glossary: Glossary

    def value(self, value: float | str | None) -> str:
        if value is None:
            return BLANK
        if isinstance(value, str):
            return value.replace("_", " ")
        return value_text(value, self.profile, self._unit, is_year=self._is_year)

    def averages(self, first: float, second: float) -> tuple[str, str]:
        return average_texts(first, second, self.profile, self._unit)

    def range(self, ends: tuple[float, float]) -> str:
        return range_text(ends, self.profile, self._unit, is_year=self._is_year)

    @property
    def quantity(self) -> str:
        """The name as a noun that a value can be given for, such as 'number of visits'."""
        if self._counted:
            return f"number of {self._counted}"
        if self.profile.kind == "date" and re.fullmatch(r"\w+ed(?: at| on)?", self.name):
            return f"“{self.name}” date"
        if (
            self.name.split()[-1] in lexicon.SUBSTANCES
            and " of " not in self.name
            and not self.profile.is_discrete
        ):
            return f"{self.name} level"
        is_noun = is_noun_phrase(self.name) and not is_state(self.name)
        return self.name if is_noun else f"value of “{self.name}”"

    @property
    def is_time(self) -> bool:
        return self.profile.kind == "date" or self._is_year

    def can_compare(self, claim: Claim) -> bool:
        """Return whether the claim's comparison is true as it would be worded, and worth reading."""
        if str(claim.value).lower() in ("no", "none"):
            # Rows with 'no internet service' have no tech support either, but are not in the share of 'no'.
            levels = {
                level.lower() for usual in self.profile.classes.values() for level in usual.shares or ()
            }
            if sum(re.match(r"no(?:ne|t)?\b", level) is not None for level in levels) > 1:
                return False
        return claim.comparison is not None and not self.is_time

    def has_phrase(self, claim: Claim) -> bool:
        return bool(self.glossary.phrase(self.feature, claim.value))

    def fact(self, claim: Claim, subject: Subject, aside: str, *, is_compared: bool, is_alone: bool) -> Fact:
        """Word the claim's value, with a definition as an `aside`. Figures follow a compared value."""
        value = claim.value
        if phrase := self.glossary.phrase(self.feature, value):
            fact = _from_phrase(phrase.replace("{value}", self.value(value)), subject)
        elif value is None:
            fact = self._unanswered(subject) if self.profile.kind == "yes/no" else self._stated(BLANK)
        elif str(value).lower() in ("yes", "no") and not is_coded(self.name):
            fact = answer(self.name, subject, yes=str(value).lower() == "yes")
        elif isinstance(value, str):
            fact = self._category(self.value(value), subject)
        elif (level := self._level(claim, is_compared=is_compared)) or not self._counted:
            fact = self._number(value, level, subject, in_brackets=not (is_alone or aside))
        else:
            fact = self._count(value, subject)
        return _with_aside(fact, aside)

    def _stated(self, rest: str, noun: str = "") -> Fact:
        is_many = is_plural(self.quantity)
        return Fact("are" if is_many else "is", rest, self.quantity, noun, is_many)

    def _unanswered(self, subject: Subject) -> Fact:
        yes = answer(self.name, subject, yes=True)
        about = "" if not yes.verb else f"the {yes.topic}" if yes.topic else f"this {subject.noun}"
        return Fact("", " ".join(f"the record does not say whether {about} {yes.verb} {yes.rest}".split()))

    def _category(self, value: str, subject: Subject) -> Fact:
        name, lower = self.name, value.lower()
        if lower == "none" and is_thing(name):
            return having(f"no {name}", subject)
        is_state_of_person = name in ("sex", "gender", "marital status") and is_state(lower)
        if is_state_of_person and subject.is_person:
            return Fact("is", lower)
        is_kind = head_noun(name) in lexicon.NAMED_BY_KIND and re.fullmatch(
            r"[A-Za-z][A-Za-z -]{2,15}", value
        )
        is_grade = lower in lexicon.GRADES and self.quantity == name
        if is_grade:
            return self._stated(lower, f"{lower} {name}")
        if (is_kind or _SPAN.fullmatch(value)) and not re.match(r"not? |yes|unknown|other", lower):
            kind = (
                lower.replace(" ", "-") if _SPAN.fullmatch(value) else lower if value[1:].islower() else value
            )
            noun = f"{kind} {name}"
            if subject.possessive:
                return having(noun if is_uncountable(name) else with_article(noun), subject, noun)
            return self._stated(f"“{value}”", noun)
        shown = value if value.isdecimal() else f"“{value}”"
        if re.match("not? ", lower) and is_thing(name):
            return Fact("is", shown, f"entry for {name}")
        return self._stated(shown, "" if "(" in value else f"{self.quantity} ({shown})")

    def _number(self, value: float, level: str, subject: Subject, *, in_brackets: bool) -> Fact:
        shown, name = self.value(value), self.quantity
        if self.profile.kind == "date" and subject.is_person and self.name in lexicon.PAST_TENSES.values():
            return Fact(self.name, f"{level} ({shown})" if level else f"on {shown}")
        has_preposition = not lexicon.PREPOSITIONS.isdisjoint(name.split()[1:])
        described = f"{level.replace(' average', '-average')} {name}".strip()
        in_brackets = in_brackets or has_preposition or is_plural(name) or self.profile.kind == "date"
        noun = f"{described} ({shown})" if in_brackets else f"{described} of {shown}"
        # 'They have a high income' is said, but not 'they have a long time as a customer'.
        is_had = not (self.is_time or self._counts_time or name == "age")
        if subject.possessive and level and is_had and (self._counted or not has_preposition):
            is_mass = is_plural(name) or is_uncountable(name)
            thing = f"{described} ({shown})" if is_mass else with_article(noun)
            return Fact("has", thing, noun=noun, is_plural=is_plural(name))
        return self._stated(f"{level} ({shown})" if level else shown, noun)

    def _count(self, value: float, subject: Subject) -> Fact:
        """Word a count as 'no visits', 'one visit' or '4 visits'."""
        shown, things, head = self.value(value), self._counted, head_noun(self._counted)
        is_had = things.endswith(head) and not self._counts_time
        if value == 0 and is_had:
            return having(f"no {things}", subject)
        count = f"one {things.replace(head, singular(head))}" if value == 1 else f"{shown} {things}"
        fact = having(count, subject) if is_had else self._stated(shown)
        is_odd = value == 0 or "about" in shown
        noun = f"{self.quantity} ({shown})" if is_odd else count
        return replace(fact, noun=noun, is_plural=value != 1 and not is_odd)

    def _level(self, claim: Claim, *, is_compared: bool) -> str:
        """Return the word that makes a number a reason, such as 'high' or 'below average'."""
        head = head_noun(self.quantity)
        if claim.direction == "little" or claim.value == 0:
            return ""
        if self.is_time:
            return {"low": "early", "high": "late", None: ""}[claim.level]
        # Nobody speaks of a low age, and a count that is compared needs no word.
        if claim.level and head != "age" and not (self._counted and is_compared):
            words = ("short", "long") if head in lexicon.DURATIONS else ("low", "high")
            return (("small", "large") if head in lexicon.SIZES else words)[claim.level == "high"]
        if is_compared or not claim.versus_average or self._counted:
            return ""
        if re.search(r"\b(?:average|mean)\b", self.name):
            return "fairly high" if claim.versus_average == "above" else "fairly low"
        return f"{claim.versus_average} average"

    @property
    def _counted(self) -> str:
        """What the column counts, if '4 ...' can be said of it."""
        things = self.name.removeprefix("number of ")
        if self._unit or self.profile.kind not in ("number", "count") or not is_plural(things):
            return ""
        is_count = things != self.name or self.profile.kind == "count" or self._counts_time
        if not is_noun_phrase(things) or re.match(r"(?:average|mean|maximum) ", things):
            return ""
        return things if is_count or singular(head_noun(things)) in lexicon.COUNTABLE else ""

    @property
    def _counts_time(self) -> bool:
        """Whether it counts hours or years, which nobody is said to have."""
        return head_noun(self.name.removeprefix("number of ")) in lexicon.TIME_UNITS | {"times"}

    @property
    def _unit(self) -> str:
        return self.glossary.unit(self.feature)

    @property
    def _is_year(self) -> bool:
        words = self.name.split()
        return words[0] == "year" or (words[-1] == "year" and not {"per", "a", "last", "past"} & set(words))


def _from_phrase(phrase: str, subject: Subject) -> Fact:
    """Take the subject off a glossary's clause, so that a pronoun can stand for it."""
    found = re.fullmatch(
        rf"(?:the|this) {re.escape(subject.noun)} ({lexicon.THIRD_PERSON})((?: .+)?)", phrase
    )
    # A second verb or a pronoun would no longer agree with 'they'.
    if not found or re.search(r"[,;]|\b(?:and|but|or|who|he|she|his|her|him|its?|\w+self)\b", phrase):
        return Fact("", phrase)
    verb, rest = found[1], found[2].strip()
    if verb == "has" and subject.possessive and (thing := re.fullmatch(r"(?:(an?)|no) (.+)", rest)):
        return having(rest, subject, thing[2] if thing[1] else "")
    # In 'has moved', the verb cannot be shared with 'has a car'.
    return Fact(f"{verb} {rest}", "") if verb == "has" else Fact(verb, rest)


def _with_aside(fact: Fact, aside: str) -> Fact:
    def extended(text: str) -> str:
        return f"{text[:-1]}; {aside})" if text.endswith(")") else f"{text} ({aside})".strip()

    return replace(fact, rest=extended(fact.rest), noun=fact.noun and extended(fact.noun)) if aside else fact


def percentage(share: float) -> str:
    """Return a share as a percentage that is never 0% for some or 100% for not all."""
    if 0 < share <= 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"
