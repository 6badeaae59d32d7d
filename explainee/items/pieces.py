"""Token scores that come in a tokenizer's pieces."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from explainee.errors import InputError
from explainee.items.entries import Entry
from explainee.pieces import MERGED, Words, are_pieces, words

KEPT = "Some tokens look like word pieces. They stay, because targets or token covariates count them."


def merge_pieces(entries: Sequence[Entry]) -> list[str]:
    """Changes the entries, and returns notes on that."""
    notes = []
    for entry in entries:
        explanations = entry.values.get("explanations")
        for written in filter(_is_in_pieces, explanations.values() if isinstance(explanations, dict) else ()):
            if entry.values.get("targets") or entry.values.get("token_covariates"):
                notes.append(KEPT)
                continue
            try:
                merged = _merged(written, entry.values.get("input"))
            except InputError as error:
                raise entry.error(str(error)) from error
            written.update(tokens=merged.tokens, scores=merged.scores)
            notes.append(MERGED)
    return list(dict.fromkeys(notes))


def _merged(written: dict[str, Any], text: Any) -> Words:
    """Return the words as the item's text spells them, unless they are of another text."""
    if isinstance(text, str):
        with suppress(InputError):
            return words(written["tokens"], written["scores"], text=text)
    return words(written["tokens"], written["scores"])


def _is_in_pieces(written: Any) -> bool:
    tokens = written.get("tokens") if isinstance(written, dict) and "scores" in written else None
    return isinstance(tokens, list) and all(isinstance(each, str) for each in tokens) and are_pieces(tokens)
