"""A feature's claims as words: what the row holds, and how that compares with the predicted class."""

from dataclasses import dataclass

from explainee.narrative.answers import answer_clause
from explainee.narrative.claims import Claim
from explainee.narrative.glossary import Glossary
from explainee.narrative.names import is_noun_phrase, is_plural
from explainee.narrative.profiles import Profile
from explainee.narrative.values import range_text, value_text

BLANK = "not recorded"
END_SHARE = 0.25


@dataclass(frozen=True)
class Vocabulary:
    """The words for one column."""

    feature: str
    name: str
    profile: Profile
    glossary: Glossary

    @property
    def subject(self) -> str:
        return f"the {self.name}" if is_noun_phrase(self.name) else f"the value of “{self.name}”"

    @property
    def is_plural(self) -> bool:
        return is_noun_phrase(self.name) and is_plural(self.name)

    def value(self, value: float | str | None) -> str:
        if value is None:
            return BLANK
        if isinstance(value, str):
            return value.replace("_", " ")
        return value_text(value, self.profile, self._unit, is_year=self._is_year)

    def is_plain_number(self, claim: Claim) -> bool:
        """Whether its fact has the form 'the income is 3', so that 'it is 3' can stand for it."""
        is_worded = (
            self.glossary.phrase(self.feature, claim.value) or self._counted(claim.value) or self._is_count
        )
        return isinstance(claim.value, float) and not is_worded

    def fact(self, claim: Claim, subject: str = "") -> str:
        """A clause such as 'the income is low, at $9,000' or 'there are no late payments'."""
        value, verb = claim.value, "are" if self.is_plural else "is"
        if phrase := self.glossary.phrase(self.feature, value):
            return phrase.replace("{value}", self.value(value))
        if value is None:
            return f"the entry for “{self.name}” is blank"
        if value in ("yes", "no") and self.profile.kind == "yes/no":
            return answer_clause(self.name, yes=value == "yes")
        if isinstance(value, str):
            return f"{self.subject} {verb} listed as “{self.value(value)}”"
        if things := self._counted(value):
            return f"there are {self.value(value) if value else 'no'} {things}"
        # Nobody speaks of a low age or a high date.
        has_level = claim.level and not self._is_time and self.name.split()[-1] != "age"
        level = f"{claim.level}, at " if has_level else ""
        if self._is_count:
            return f"the number of {self.name} is {level}{self.value(value)}"
        return f"{subject or self.subject} {verb} {level}{self.value(value)}"

    def comparison(self, claim: Claim) -> str:
        """What follows the fact, such as ', as in 76% of cases with this outcome'."""
        if claim.share is not None:
            return _share_phrase(claim, claim.share)
        if claim.usual_range is None:
            return ""
        usual = range_text(claim.usual_range, self.profile, self._unit, is_year=self._is_year)
        if claim.how_usual == "usual":
            return self._within(claim.usual_range, usual, claim)
        lower, higher = ("earlier", "later") if self._is_time else ("lower", "higher")
        if self._counted(claim.value):
            lower, higher = "fewer", "more"
        side = higher if claim.how_usual == "higher" else lower
        return f", {side} than in most cases with this outcome (usually {usual})"

    def _within(self, ends: tuple[float, float], usual: str, claim: Claim) -> str:
        low, high = ends
        if low == high:
            return ", as in most cases with this outcome"
        if claim.direction == "for":
            return f", which is typical of this outcome (usually {usual})"
        # That a typical value does not help is a puzzle, until one hears where in the range it lies.
        place = (float(claim.value or 0) - low) / (high - low)
        if self._is_time or END_SHARE < place < 1 - END_SHARE:
            return f", within the usual range for this outcome ({usual})"
        return (
            f", at the {'low' if place < 0.5 else 'high'} end of the usual range for this outcome ({usual})"
        )

    def _counted(self, value: object) -> str:
        """What is counted, if 'there are 4 ...' can be said."""
        if not isinstance(value, float) or value % 1 or value < 0 or value == 1 or self._unit:
            return ""
        things = self.name.removeprefix("number of ")
        is_count = things != self.name or self.profile.kind == "count"
        return things if is_count and is_noun_phrase(things) and is_plural(things) else ""

    @property
    def _is_count(self) -> bool:
        return self.is_plural and self.profile.kind == "count" and not self._unit

    @property
    def _unit(self) -> str:
        return self.glossary.unit(self.feature)

    @property
    def _is_year(self) -> bool:
        words = self.name.split()
        return words[0] == "year" or (words[-1] == "year" and not {"per", "a", "last", "past"} & set(words))

    @property
    def _is_time(self) -> bool:
        return self.profile.kind == "date" or self._is_year


def percentage(share: float) -> str:
    """Never 0% for some, 100% for not all, or 50% for most."""
    if 0 < share < 0.005:
        return "under 1%"
    if 0.995 <= share < 1:
        return "over 99%"
    return "just over 50%" if 0.5 < share <= 0.505 else f"{share:.0%}"


def _share_phrase(claim: Claim, share: float) -> str:
    # A typical value that counts against the outcome would puzzle the reader, so it gets the bare figure.
    if (claim.direction, claim.how_usual) == ("for", "usual"):
        return f", which is typical of this outcome ({percentage(share)} of such cases)"
    if (claim.direction, claim.how_usual) == ("against", "unusual"):
        return f", which is unusual for this outcome ({percentage(share)} of such cases)"
    return f", as in {percentage(share)} of cases with this outcome"
