"""What features are called and what they mean: the researcher's own entries, and mined ones."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, fields
from os import PathLike

from explainee.files import Source, column_key, csv_lines, read_table
from explainee.narrative.names import is_plural, readable
from explainee.wording import capitalised

MAX_ENTRIES = 20_000
MAX_DEFINITION_CHARACTERS = 400


@dataclass(frozen=True)
class Entry:
    feature: str
    name: str = ""
    definition: str = ""
    """A sentence, or in lower case the words that complete 'The <name> is ...'."""
    source: str = ""
    theme: str = ""
    """Definitions that share a theme tend to be chosen together."""


class Glossary:
    """A feature may have several entries. The first name and theme given are the ones used."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = tuple(entries)
        self._by_feature: dict[str, list[Entry]] = {}
        for entry in self.entries:
            self._by_feature.setdefault(column_key(entry.feature), []).append(entry)

    @classmethod
    def of(cls, glossary: "Glossary | Mapping[str, str] | str | PathLike[str] | None") -> "Glossary":
        if isinstance(glossary, Mapping):
            return cls(Entry(feature, definition=text) for feature, text in glossary.items())
        if isinstance(glossary, str | PathLike):
            return read_glossary(glossary)
        return glossary or cls()

    def __contains__(self, feature: str) -> bool:
        return bool(self._about(feature))

    def given_name(self, feature: str) -> str:
        names = (entry.name for entry in self._about(feature) if entry.name)
        return next(names, "").removeprefix("the ").removeprefix("The ")

    def name(self, feature: str) -> str:
        return self.given_name(feature) or readable(feature)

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
        return "".join(csv_lines([field.name for field in fields(Entry)], map(astuple, self.entries)))

    def _about(self, feature: str) -> list[Entry]:
        return self._by_feature.get(column_key(feature), []) if self.entries else []

    def _sentence(self, feature: str, text: str) -> str:
        name = self.name(feature)
        if text[0].islower() and not text.removeprefix("the ").startswith(f"{name} "):
            text = f"the {name} {'are' if is_plural(name) else 'is'} {text}"
        return capitalised(text if text.rstrip("\"”')").endswith((".", "!", "?")) else text + ".")


def read_glossary(path: str | PathLike[str] | Source) -> Glossary:
    table = read_table(path, required=["feature"])
    if "name" not in table and "definition" not in table:
        raise table.source.error("a glossary needs a column named name or definition beside feature.")
    if len(table) > MAX_ENTRIES:
        raise table.source.error(f"more than the limit of {MAX_ENTRIES:,} entries.")
    columns = {
        field.name: table.text(field.name, allow_blank=field.name != "feature").str.split().str.join(" ")
        for field in fields(Entry)
        if field.name in table
    }
    for name, values in columns.items():
        limit = MAX_DEFINITION_CHARACTERS if name in ("definition", "source") else 100
        table.require(name, values.str.len() <= limit, f"is longer than {limit} characters")
    return Glossary(
        Entry(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)
    )
