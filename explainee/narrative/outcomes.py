"""The words that complete 'The model predicts ...', where the researcher gave none."""

from collections.abc import Sequence

from explainee.narrative.evidence import Label
from explainee.narrative.names import is_noun_phrase, is_plural, is_state, readable
from explainee.narrative.profiles import Profile

# These name no thing in the world.
_PLACEHOLDERS = {"", "class", "label", "labels", "outcome", "target", "y"}


def outcome_phrase(label: Label) -> str:
    name = str(label).replace("_", " ")
    return f"class {name}" if name.isdecimal() else f"“{name}”"


def outcome_phrases(target: str, classes: Sequence[Label]) -> dict[Label, str]:
    """`target` is the name of the column that is predicted."""
    name = readable(target) if target.strip() else ""
    if name.casefold() in _PLACEHOLDERS:
        return {}
    answers = [Profile(kind="yes/no").read(label) for label in classes]
    if sorted(map(str, answers)) == ["no", "yes"]:
        return {
            label: _answer(name, yes=answer == "yes") for label, answer in zip(classes, answers, strict=True)
        }
    subject = f"the {name} {'are' if is_plural(name) else 'is'}" if is_noun_phrase(name) else f"“{name}” is"
    return {label: f"that {subject} “{str(label).replace('_', ' ')}”" for label in classes}


def _answer(name: str, *, yes: bool) -> str:
    state = name.removeprefix("is ").removeprefix("was ")
    if state != name or is_state(name):
        return f"“{state}”" if yes else f"“not {state}”"
    if is_noun_phrase(name):
        return f"“{name}”" if yes else f"“no {name}”"
    return f"“{'yes' if yes else 'no'}” for “{name}”"
