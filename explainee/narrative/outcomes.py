"""The words for each class: what completes 'The model predicts ...', and what its rows are called."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from explainee.narrative import lexicon
from explainee.narrative.answers import is_thing, possession
from explainee.narrative.evidence import Label
from explainee.narrative.glossary import Glossary
from explainee.narrative.grammar import plural_verb, third_person, with_article
from explainee.narrative.names import head_noun, is_noun_phrase, is_plural, is_state, readable
from explainee.narrative.profiles import Profile
from explainee.narrative.subjects import Subject, subject_of

# These name no thing in the world.
_PLACEHOLDERS = {"", "class", "label", "labels", "outcome", "target", "y"}
_VERDICTS = {"decision", "diagnosis", "result", "status"}
_GROUPINGS = {"band", "bracket", "category", "class", "cluster", "group", "segment", "tier"}
_VERBS_BY_PAST = {past: verb for verb, past in lexicon.PAST_TENSES.items() if past}
_LEAVING = {"attrition", "churn", "churned", "exited", "left"}
MAX_GROUP_WORDS = 7


@dataclass(frozen=True)
class Outcome:
    prediction: str
    """Completes 'The model predicts ...'."""
    members: str
    """The class's rows, with {rows} for their noun: '{rows} who stay' or '“benign” {rows}'."""


@dataclass(frozen=True)
class Outcomes:
    subject: Subject = field(default_factory=Subject)
    by_class: Mapping[str, Outcome] = field(default_factory=dict)
    is_binary: bool = False

    def of(self, label: Label) -> Outcome:
        return self.by_class.get(str(label)) or _by_label(label, "", self.subject)


def name_outcomes(
    classes: Sequence[Label],
    phrases: Mapping[Label, str],
    target: str = "",
    id_column: str = "",
    columns: Sequence[str] = (),
    glossary: Glossary | None = None,
) -> Outcomes:
    """Return the words for every class. `phrases` are the researcher's, and `target` is what is predicted."""
    given = {
        str(label): phrase.strip().removesuffix(".") for label, phrase in phrases.items() if phrase.strip()
    }
    subject = subject_of(given.values(), target, id_column, columns, glossary or Glossary())
    name = readable(target).removeprefix(f"{subject.noun} ") if target.strip() else ""
    name = "" if name.casefold() in _PLACEHOLDERS else name
    labels = list(dict.fromkeys([*map(str, classes), *given]))
    outcomes = _by_meaning(labels, name, subject) or [_by_label(label, name, subject) for label in labels]
    by_class = dict(zip(labels, outcomes, strict=True))
    members = [_members(phrase, subject) for phrase in _without_shared_ending(list(given.values()))]
    for (label, phrase), own in zip(given.items(), members, strict=True):
        by_class[label] = replace(by_class[label], prediction=phrase)
        if all(members) and len(set(members)) == len(labels):
            by_class[label] = Outcome(phrase, own)
    return Outcomes(subject, by_class, len(classes) == 2)


def _by_meaning(labels: list[str], name: str, subject: Subject) -> list[Outcome]:
    """Word classes that answer the target's name with yes or no, or that say what a row does or is."""
    answers = [Profile(kind="yes/no").read(label) for label in labels]
    if sorted(map(str, answers)) == ["no", "yes"]:
        found = [_answer(name, subject, yes=answer == "yes") for answer in answers]
    elif not name or name in _VERDICTS or name in lexicon.PAST_TENSES:
        found = [_predicate(label.lower().replace("_", " "), subject, yes=True) for label in labels]
    else:
        return []
    return list(filter(None, found)) if all(found) else []


def _answer(name: str, subject: Subject, *, yes: bool) -> Outcome | None:
    name = re.sub(r" (?:flag|indicator|ind)$", "", name)
    first, _, rest = name.partition(" ")
    if name in _LEAVING and subject.is_person:
        return _predicate("leave" if yes else "stay", subject, yes=True)
    bare = rest if first in ("is", "was", "has", "had", "will", "did") and rest else name
    if predicate := _predicate(bare, subject, yes=yes):
        return predicate
    if bare and head_noun(bare) not in _VERDICTS and (is_thing(bare) or first in ("has", "had")):
        thing = possession(bare, yes=True)
        whose = "" if subject == Subject() else f" for this {subject.noun}"
        return Outcome(possession(bare, yes=yes) + whose, f"{{rows}} {'with' if yes else 'without'} {thing}")
    return None


def _predicate(words: str, subject: Subject, *, yes: bool) -> Outcome | None:
    """Word a verb or a state, such as 'default', 'survived' or 'approved'."""
    this, who, no = f"that this {subject.noun}", f"{{rows}} {subject.who}", "" if yes else "not "
    if words in lexicon.PAST_TENSES:
        return Outcome(f"{this} will {no}{words}", f"{who} {'' if yes else 'do not '}{words}")
    if words in _VERBS_BY_PAST:
        did = words if yes else f"did not {_VERBS_BY_PAST[words]}"
        return Outcome(f"{this} {did}", f"{who} {did}")
    if words in lexicon.EVENTS:
        return Outcome(f"{this} will {no}be {words}", f"{who} are {no}{words}")
    if is_state(words):
        is_short = yes and not subject.is_person
        return Outcome(
            f"{this} is {no}{words}", f"{words} {{rows}}" if is_short else f"{who} are {no}{words}"
        )
    return None


def _by_label(label: Label, name: str, subject: Subject) -> Outcome:
    """Quote the label, which claims nothing about its meaning."""
    text = str(label).replace("_", " ")
    is_number = re.fullmatch(r"-?[\d.]+", text) is not None
    shown = text if is_number else f"“{text}”"
    if not name:
        if is_number or re.fullmatch(r"class \w+", text):
            text = text.removeprefix("class ")
            return Outcome(f"class {text}", f"{{rows}} in class {text}")
        return Outcome(shown, f"{shown} {{rows}}" if subject == Subject() else f"{{rows}} classed as {shown}")
    if is_number and (name in lexicon.PAST_TENSES or is_state(name) or name in _LEAVING):
        return Outcome(f"class {text} for “{name}”", f"{{rows}} in class {text}")
    verb = "are" if is_plural(name) else "is"
    is_answer = not is_number and Profile(kind="yes/no").read(text) in ("yes", "no")
    if not is_noun_phrase(name) or is_state(name) or (is_answer and head_noun(name) not in _VERDICTS):
        return Outcome(f"{shown} for “{name}”", f"{{rows}} with {shown} for “{name}”")
    whose = f"this {subject.noun}'s" if subject.possessive else "the"
    if head_noun(name) in _GROUPINGS:
        members = (
            f"{{rows}} in {name} {shown}" if len(text) < 3 else f"{{rows}} in the {shown} {head_noun(name)}"
        )
    elif text.lower() in lexicon.GRADES and verb == "is":
        members = f"{{rows}} with {with_article(f'{text.lower()} {name}')}"
    elif text.replace(" ", "").isalpha() and len(text) > 2 and not is_answer and subject == Subject():
        members = f"{shown} {{rows}}"
    else:
        members = f"{{rows}} whose {name} {verb} {shown}"
    return Outcome(f"that {whose} {name} {verb} {shown}", members)


def _without_shared_ending(phrases: list[str]) -> list[str]:
    """Drop an ending such as 'over the next year', which tells no class from another."""
    endings = re.findall(r"(?=( (?:over|within|in|by|during|next) .*))", phrases[0]) if phrases else []
    shared = next((ending for ending in endings if all(phrase.endswith(ending) for phrase in phrases)), "")
    return [phrase.removesuffix(shared) for phrase in phrases]


def _members(phrase: str, subject: Subject) -> str:
    """Return '{rows} who stay' for 'that this customer will stay', and nothing for other forms."""
    row = rf"(?:this|the) {re.escape(subject.noun)}"
    verbs = r"(?P<verb>will not|will|is|are|was|has|have|does|did) (?P<rest>.+)"
    if found := re.fullmatch(rf"that {row} {verbs}", phrase):
        members = f"{{rows}} {subject.who} {_present(found['verb'], found['rest'], is_plural=True)}"
    elif found := re.fullmatch(rf"that {row} (?P<verb>{lexicon.THIRD_PERSON})(?P<rest> .+)?", phrase):
        members = f"{{rows}} {subject.who} {plural_verb(found['verb'])}{found['rest'] or ''}"
    elif found := re.fullmatch(rf"that {row}['’]s (?P<part>.+?) {verbs}", phrase) or re.fullmatch(
        rf"that the (?P<part>.+?) of {row} {verbs}", phrase
    ):
        predicate = _present(found["verb"], found["rest"], is_plural=is_plural(found["part"]))
        members = f"{{rows}} whose {found['part']} {predicate}"
    elif not phrase.startswith(("that ", "“")) and len(phrase.split()) <= 3:
        members = "cases of " + re.sub(r"^an? ", "", phrase)
    else:
        return ""
    # Of many rows, 'are a risk' and 'leave his job' would be wrong, and a second verb would not agree.
    is_unsafe = re.search(
        r"\b(?:are (?:not )?an?|and|or|but|this|his|her|its)\b|\b\w+ly(?:s| \w)|nevers", members
    )
    return "" if is_unsafe or len(members.split()) > MAX_GROUP_WORDS else members


def _present(verb: str, rest: str, *, is_plural: bool) -> str:
    if verb == "will not":
        clause = f"is not {rest[3:]}" if rest.startswith("be ") else f"does not {rest}"
    else:
        clause = third_person(rest) if verb == "will" else f"{verb} {rest}"
    return plural_verb(clause) if is_plural else clause
