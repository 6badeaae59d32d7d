"""What the cases of one file must agree on, and notes on where they differ."""

import re
from collections import Counter, defaultdict

from explainee.design.explanations import pieces_of
from explainee.items.case import MAX_COVARIATES, MAX_EXPLANATIONS, Case
from explainee.items.entries import Entry
from explainee.items.explanations import names_a_picture
from explainee.items.values import column_name, is_missing, is_quantity, quoted
from explainee.wording import counted, folded, listed

Placed = list[tuple[Entry, Case]]

_KINDS = {
    "token_scores": "token scores",
    "random_scores": "random scores",
    "text": "a text",
    "feature_weights": "feature weights",
    "justification": "a text with feature weights",
    "picture": "a picture",
    "map": "a map",
    "parts": "a list of parts",
    "data": "data for an own display",
}
_CLASSES_NAMED = 5


def require_agreement(placed: Placed) -> None:
    _require_different_ids(placed)
    _require_one_kind_a_name(placed)
    covariates: set[str] = set()
    for entry, case in placed:
        covariates.update(case.covariates, case.token_covariates)
        if len(covariates) > MAX_COVARIATES:
            raise entry.error(f"the file has more than the limit of {MAX_COVARIATES} covariates.")


def _require_different_ids(placed: Placed) -> None:
    places: dict[str, str] = {}
    for entry, case in placed:
        if case.id in places:
            raise entry.error(f"the id {quoted(case.id)} is also that of {places[case.id]}.")
        places[case.id] = entry.place


def _require_one_kind_a_name(placed: Placed) -> None:
    first_uses: dict[str, tuple[str, str, str]] = {}
    for entry, case in placed:
        for name, explanation in case.explanations.items():
            kind = _KINDS[explanation.type]
            first_name, first_kind, place = first_uses.setdefault(folded(name), (name, kind, entry.place))
            if name != first_name:
                raise entry.error(
                    f"the explanation {quoted(name)} is spelled {quoted(first_name)} in {place}."
                )
            if kind != first_kind:
                raise entry.error(
                    f"the explanation {quoted(name)} is {kind} here, but {first_kind} in {place}."
                )
        if len(first_uses) > MAX_EXPLANATIONS:
            raise entry.error(f"the file has more than the limit of {MAX_EXPLANATIONS} named explanations.")


def _answers_in(case: Case) -> list[tuple[object, str]]:
    """Return each prediction and the truth of a case, as what holds it and the attribute's name."""
    places = [
        (case, "prediction"),
        (case, "truth"),
        *((each, "prediction") for each in case.explanations.values()),
    ]
    return [(holder, part) for holder, part in places if getattr(holder, part)]


def require_numbers(placed: Placed) -> None:
    for entry, case in placed:
        if case.options:
            raise entry.error("it has options, but this study asks for numbers. Use the template advice.")
        for holder, part in _answers_in(case):
            if not is_quantity(text := getattr(holder, part)):
                raise entry.error(f"the {part} must be a number without a unit, not {quoted(text)}.")


def notes_on_pictures(placed: Placed) -> list[str]:
    """Point out the pictures that would be shown as words."""
    notes = {}
    for entry, case in reversed(placed):
        for name, value in case.record:
            if names_a_picture(value):
                notes[name] = (
                    f"The field {quoted(name)} is shown as text, although in {entry.place} it names a "
                    "picture. To show the picture, make it a part of the input."
                )
        pieces: list[object] = [each.content for each in case.parts]
        pieces += [piece for each in case.explanations.values() for piece in pieces_of(each)]
        if any(
            re.search(r"!\[[^\]\n]{0,200}\]\([^)\s]{0,200}/", getattr(each, "text", "")) for each in pieces
        ):
            notes[""] = (
                f"A text in {entry.place} links to a picture elsewhere, of which only the description is "
                "shown. To show it, upload it and give its bare name."
            )
    return list(notes.values())


def unify_classes(cases: list[Case]) -> list[str]:
    """Give classes that differ only as `folded` allows their commonest spelling. Returns notes."""
    named = [each for case in cases for each in _answers_in(case)]
    spellings = defaultdict(list)
    for name, _ in Counter(getattr(holder, part) for holder, part in named).most_common():
        spellings[folded(name)].append(name)
    for holder, part in named:
        setattr(holder, part, spellings[folded(getattr(holder, part))][0])
    return [
        f"The class {quoted(commonest)} is also written {listed(map(quoted, others))}. They count as one."
        for commonest, *others in spellings.values()
        if others
    ]


def notes_on_classes(cases: list[Case]) -> list[str]:
    predictions = sorted({case.prediction for case in cases if case.prediction})
    truths = sorted({case.truth for case in cases if case.truth})
    if not predictions or not truths or set(predictions) & set(truths):
        return []
    return [
        f"The predictions ({_some(predictions)}) and the truths ({_some(truths)}) have no class in common, "
        "so the model counts as always wrong until you match them."
    ]


def _some(classes: list[str]) -> str:
    more = ", …" if len(classes) > _CLASSES_NAMED else ""
    return ", ".join(map(quoted, classes[:_CLASSES_NAMED])) + more


def notes_on_covariates(placed: Placed) -> list[str]:
    notes = []
    for entry, case in placed:
        for field in ("covariates", "token_covariates"):
            written = entry.values.get(field) if getattr(case, field) else None
            for name, value in (written or {}).items():
                if not is_missing(value) and column_name(name) != name:
                    notes.append(f"The covariate {quoted(name)} is {column_name(name)} in the exports.")
        for name, value in case.covariates.items():
            if isinstance(value, str) and value.lstrip("+-−")[:1].isdigit():
                notes.append(f"The covariate {name} is kept as text, not as numbers.")
    return list(dict.fromkeys(notes))


def notes_on_gaps(placed: Placed) -> list[str]:
    """A sum below a table, or a file that was cut off, shows as an item that lacks what the others have."""
    parts_of_cases = [_parts(case) for _, case in placed]
    all_parts = dict.fromkeys(part for parts in parts_of_cases for part in parts)
    lacking_by_gap: dict[tuple[int, str], list[str]] = defaultdict(list)
    held = [set(parts) for parts in parts_of_cases]
    # Records with ever new fields would make a note without end.
    for part in list(all_parts)[:250]:
        places = [entry.place for (entry, _), parts in zip(placed, held, strict=True) if part not in parts]
        if places:
            lacking_by_gap[len(places), places[0]].append(part)
    return [
        f"Missing from {counted(count, 'item')}, first in {place}: {listed(parts)}."
        for (count, place), parts in lacking_by_gap.items()
    ]


def _parts(case: Case) -> list[str]:
    single = ("options", "prediction", "confidence", "truth", "stage", "targets")
    parts = [f"the {field}" for field in single if getattr(case, field) not in (None, [])]
    parts += [f"the explanation {quoted(name)}" for name in case.explanations]
    parts += [f"the covariate {name}" for name in [*case.covariates, *case.token_covariates]]
    return parts + [f"the field {quoted(name)}" for name, value in case.record if value]
