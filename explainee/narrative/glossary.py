"""What features are called and what they mean: the researcher's own entries, and mined ones."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from functools import lru_cache
from os import PathLike
from typing import Any

import pandas as pd

from explainee.errors import InputError
from explainee.files import Limits, Source, column_key, csv_lines, read_table
from explainee.files.frames import as_source
from explainee.files.output import unescaped
from explainee.narrative.lexicon import DURATIONS, FUNCTION_WORDS, PERSONS
from explainee.narrative.names import head_noun, in_a_sentence, is_noun_phrase, is_plural, readable, unit_in
from explainee.narrative.profiles import Profile
from explainee.wording import capitalised, counted, listed

LIMITS = Limits(bytes=10_000_000, rows=20_000, row_noun="entry")
MAX_DEFINITION_CHARACTERS = 400
BLANK_VALUE = "blank"

_OPENS_A_FRAGMENT = re.compile(r"(?:An?|The|How|What|Whether) ")
_OPENS_A_NOUN = r"(?:an?|the|how|what|whether|any) "
_EMPTY_WORDS = (
    FUNCTION_WORDS | PERSONS | {"amount", "each", "how", "many", "much", "number", "per", "s", "which"}
)
_MAIN_VERB = re.compile(
    r"\b(?:is|are|was|were|has|have|can|may|means?|measures?|shows?|tells?|refers?|describes?|compares?"
    r"|indicates?|counts|gives|includes?|reflects?)\b"
)


@dataclass(frozen=True)
class Entry:
    feature: str
    name: str = ""
    definition: str = ""
    """A sentence, or in lower case the words that complete 'The <name> is ...'."""
    source: str = ""
    theme: str = ""
    """Definitions that share a theme tend to be chosen together."""
    unit: str = ""
    value: str = ""
    """The category, or yes, no or blank, that the phrase is for. Empty means any value but a blank."""
    phrase: str = ""
    """States the value, as in 'the applicant rents' or 'the applicant is {value} years old'."""


class Glossary:
    """A feature may have several entries. The first name and theme given are the ones used."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = tuple(entries)
        self._by_feature: dict[str, list[Entry]] = {}
        for entry in self.entries:
            self._by_feature.setdefault(column_key(entry.feature), []).append(entry)

    @classmethod
    def of(cls, given: Any) -> "Glossary":
        """From a table as `read_glossary` or a notebook has it, or from definitions by their feature."""
        if given is None or isinstance(given, Glossary):
            return given or cls()
        if not isinstance(given, Mapping | pd.Series):
            return read_glossary(as_source(given, "the glossary"))
        definitions = pd.Series(given, dtype=object).dropna()
        if not all(isinstance(text, str) for text in definitions):
            raise InputError("A glossary that is a dict must give each feature's definition as a text.")
        return cls(Entry(str(feature), definition=text.strip()) for feature, text in definitions.items())

    @classmethod
    def from_csv(cls, text: str) -> "Glossary":
        """Read what `csv` wrote. Unlike `read_glossary`, this takes each cell as it is and has no limits."""
        rows = csv.DictReader(io.StringIO(text, newline=""))
        return cls(
            Entry(**{name: " ".join(unescaped(cell).split()) for name, cell in row.items()}) for row in rows
        )

    def __contains__(self, feature: str) -> bool:
        return bool(self._about(feature))

    def given_name(self, feature: str) -> str:
        names = (entry.name for entry in self._about(feature) if entry.name)
        name = next(names, "").removeprefix("the ").removeprefix("The ")
        # A definition that keeps the capital inside a sentence shows that the name opens with a proper one.
        is_proper = name and any(f"The {name}" in each.definition for each in self._about(feature))
        return name if is_proper and name[1:].islower() and " " in name else name and in_a_sentence(name)

    def name(self, feature: str) -> str:
        return self.given_name(feature) or readable(feature)

    def distinct_names(self, features: Sequence[str]) -> list[str]:
        names = [self.name(feature) for feature in features]
        # 'size (cm)' and 'size (kg)' would both be 'size'.
        return [
            name if names.count(name) == 1 else feature.replace("_", " ")
            for feature, name in zip(features, names, strict=True)
        ]

    def unit(self, feature: str) -> str:
        return next((entry.unit for entry in self._about(feature) if entry.unit), unit_in(feature))

    def phrase(self, feature: str, value: float | str | None) -> str:
        """The researcher's clause for this value, if there is one."""
        phrases = {_value_key(entry.value): entry.phrase for entry in self._about(feature) if entry.phrase}
        if not phrases:
            return ""
        own = phrases.get(BLANK_VALUE if value is None else _value_key(str(value)), "")
        phrase = own or ("" if value is None else phrases.get("", ""))
        return _uncapitalised(phrase.removesuffix("."))

    def unused_notice(self, features: Iterable[str]) -> str:
        """Names the entries that belong to none of the features, which is most often a misspelling."""
        known = set(map(column_key, features))
        unused = [entries[0].feature for key, entries in self._by_feature.items() if key not in known]
        named = [*unused[:10], f"{len(unused) - 10:,} more"] if len(unused) > 10 else unused
        return (
            f"The glossary has entries for columns that the model lacks: {listed(named)}." if unused else ""
        )

    def theme(self, feature: str) -> str:
        return next((entry.theme for entry in self._about(feature) if entry.theme), "")

    def definitions(self, feature: str) -> list[tuple[str, str]]:
        """Each definition as a whole sentence, with its source."""
        return [
            (self._sentence(feature, entry.definition), entry.source or "glossary")
            for entry in self._about(feature)
            if entry.definition
        ]

    def covering(self, features: Iterable[str]) -> "Glossary":
        """With an empty entry, ready to be filled in, for each feature that has none."""
        return Glossary([*self.entries, *(Entry(feature) for feature in features if feature not in self)])

    def csv(self) -> str:
        names = [field.name for field in fields(Entry)]
        if not any(entry.unit or entry.phrase for entry in self.entries):
            names = names[: names.index("unit")]
        return "".join(csv_lines(names, (astuple(entry)[: len(names)] for entry in self.entries)))

    def _about(self, feature: str) -> list[Entry]:
        return self._by_feature.get(column_key(feature), []) if self.entries else []

    def _sentence(self, feature: str, text: str) -> str:
        name = self.name(feature)
        if not _is_sentence(text, name):
            if _OPENS_A_FRAGMENT.match(text):
                text = text[0].lower() + text[1:]
            if text[0].isupper():
                text = f"{name}: {text}"
            elif text.startswith(("whether ", "if ")) or not is_noun_phrase(name):
                text = f"“{capitalised(name)}” means {text}"
            else:
                text = f"the {name} {'are' if is_plural(name) else 'is'} {text}"
        return capitalised(text if text.rstrip("\"”')").endswith((".", "!", "?")) else text + ".")


@lru_cache(maxsize=4096)
def as_aside(definition: str, name: str) -> str:
    """Return a definition as the words that stand in brackets after its feature.

    The result is empty if the definition only repeats the name, as 'the amount billed each month' repeats
    'monthly bill'.
    """
    text = re.split(r"(?<=[a-z)]{3})\. (?=[A-Z])", definition)[0].removesuffix(".")
    subject = rf"(?:the |an? )?“?{re.escape(name)}(?:”|, or [^,]+,)?"
    if found := re.match(rf"{subject}(?::| means| (?:is|are)(?= {_OPENS_A_NOUN})) (.+)", text, re.IGNORECASE):
        text = _uncapitalised(found[1])
        # 'Support calls (calls made to the help desk)' would stutter.
        text = re.sub(rf"^{re.escape(head_noun(name))} (?=\w+ed |made |paid |sent |in |to |per )", "", text)
    elif found := re.match(rf"{subject} ((?:{_MAIN_VERB.pattern}).+)", text, re.IGNORECASE):
        text = f"which {found[1]}"
    else:
        text = _uncapitalised(text)
    known = _stems(f"{name} long" if head_noun(name) in DURATIONS else name)
    said = _stems(text)
    return "" if said & known and len(said - known) <= 1 else text


def _stems(text: str) -> set[str]:
    return {word[:4] for word in re.findall(r"\w+", text.lower()) if word not in _EMPTY_WORDS}


def _uncapitalised(text: str) -> str:
    first, space, rest = text.partition(" ")
    return (first.lower() if first == "A" else first and in_a_sentence(first)) + space + rest


def _is_sentence(text: str, name: str) -> bool:
    if re.match(rf"(?:the |an? )?{re.escape(name)} (?!of |in |per )", text, re.IGNORECASE):
        return True
    main_clause = re.split(r"\b(?:that|which|who|what|how|whether|when|if)\b", text, flags=re.IGNORECASE)[0]
    return text[0].isupper() and _MAIN_VERB.search(main_clause) is not None


def _value_key(value: str) -> str:
    """'Y', '1' and 'true' are all 'yes', and '4.0' is '4'."""
    return column_key(str(Profile(kind="yes/no").read(value) or "").removesuffix(".0"))


def read_glossary(path: str | PathLike[str] | Source) -> Glossary:
    table = read_table(path, required=["feature"], limits=LIMITS, typed_by_hand=True)
    if not any(name in table for name in ("name", "definition", "unit", "phrase")):
        raise table.source.error("a glossary needs a column named name or definition beside feature.")
    # A feature can be called Na, as sodium is.
    columns = {"feature": table.text("feature")}
    for name in (field.name for field in fields(Entry)[1:] if field.name in table):
        columns[name] = table.labels(name, allow_blank=True)
    columns = {name: values.str.split().str.join(" ") for name, values in columns.items()}
    for name, values in columns.items():
        limit = MAX_DEFINITION_CHARACTERS if name in ("definition", "source", "phrase") else 100
        table.require(name, values.str.len() <= limit, f"is longer than {limit} characters")
    if "phrase" in columns:
        is_for_any_value = (columns["phrase"] != "") & (columns.get("value", "") == "")
        says_value = columns["phrase"].str.contains("{value}", regex=False)
        table.require("phrase", says_value | ~is_for_any_value, "needs {value} in it, or a value beside it")
    table.source.understood.show(counted(len(table), "entry"), columns, zip(*columns.values(), strict=True))
    return Glossary(
        Entry(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)
    )
