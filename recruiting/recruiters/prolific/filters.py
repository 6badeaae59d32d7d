"""Turns an audience into Prolific's filters, by way of the workspace's own catalogue."""

from difflib import get_close_matches
from typing import Any

from recruiting.recruiters.errors import Refused
from recruiting.recruiters.platform import Audience


def build_filters(audience: Audience, catalogue: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    choices = {"current-country-of-residence": audience.countries, "fluent-languages": audience.languages}
    ranges = {
        "age": (audience.min_age, audience.max_age),
        "approval_rate": (audience.min_approval_rate, None),
        "approval_numbers": (audience.min_approved_tasks, None),
    }
    block_lists = {
        "previous_studies_blocklist": audience.blocked_postings,
        "custom_blocklist": audience.blocked_workers,
    }

    def entry(filter_id: str) -> dict[str, Any]:
        if filter_id not in catalogue:
            raise Refused(f"This Prolific workspace does not offer the filter “{filter_id}”.")
        return catalogue[filter_id]

    selections: dict[str, dict[str, Any]] = {}
    for filter_id, labels in choices.items():
        if labels:
            selections[filter_id] = {
                "selected_values": [_choice(entry(filter_id), label) for label in labels]
            }
    for filter_id, (lower, upper) in ranges.items():
        if bounds := {name: bound for name, bound in (("lower", lower), ("upper", upper)) if bound}:
            selections[filter_id] = {"selected_range": bounds}
    for filter_id, ids in block_lists.items():
        if ids:
            selections[filter_id] = {"selected_values": sorted(ids)}
    return [{"filter_id": entry(name)["filter_id"], **selection} for name, selection in selections.items()]


def _choice(entry: dict[str, Any], label: str) -> str:
    """Prolific selects by the id of a choice, and researchers know its label."""
    for choice_id, known in entry["choices"].items():
        if known.casefold() == label.casefold():
            return str(choice_id)
    close = get_close_matches(label.title(), entry["choices"].values(), n=1)
    hint = f"Did you mean “{close[0]}”?" if close else "Write the name in full, as Prolific does."
    raise Refused(f"Prolific's filter “{entry['filter_id']}” has no choice “{label}”. {hint}")
