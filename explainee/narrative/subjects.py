"""What a row is, such as a customer or a stock, as far as the table or the researcher says so."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from explainee.narrative import lexicon
from explainee.narrative.glossary import Glossary
from explainee.narrative.grammar import plural, singular
from explainee.narrative.names import readable

_ROW_NOUNS = lexicon.PERSONS | lexicon.THINGS
_THIS = re.compile(r"\bthis ([a-z]+)(?=['’]s | (?:will|is|was|has|does|did|can|should) )")
_THE = re.compile(r"\b(?:the|this) ([a-z]+)\b")
_ID_WORDS = {"code", "id", "key", "name", "no", "nr", "num", "number", "ref", "reference"}


@dataclass(frozen=True)
class Subject:
    noun: str = "case"
    possessive: str = ""
    """'their' or 'its'. Without one, a text says 'the income' and does not say whose it is."""

    @property
    def is_person(self) -> bool:
        return self.possessive == "their"

    @property
    def plural(self) -> str:
        return plural(self.noun)

    @property
    def who(self) -> str:
        return "who" if self.is_person else "that"


def subject_of(
    phrases: Iterable[str], target: str, id_column: str, columns: Sequence[str], glossary: Glossary
) -> Subject:
    """Return the subject from the first to name one: the outcomes, the ids, the glossary or the columns."""
    phrases, names = list(phrases), {readable(column).removeprefix("is ") for column in columns}
    personal = names & lexicon.PERSONAL_COLUMNS
    id_words = [word for word in readable(id_column).lower().split() if word not in _ID_WORDS]
    in_glossary = [found[1] for entry in glossary.entries if (found := _THE.match(entry.phrase.lower()))]
    candidates = [
        *(found[1] for phrase in phrases if (found := _THE.match(phrase.removeprefix("that ")))),
        *(singular(word.removesuffix("id") or word) for word in id_words[-1:]),
        *(in_glossary[:1] if len(set(in_glossary) & _ROW_NOUNS) == 1 else []),
        *readable(target).lower().split()[:-1][:1],
    ]
    stated = [found[1] for phrase in phrases if (found := _THIS.search(phrase))]
    noun = next(iter(stated or [each for each in candidates if each in _ROW_NOUNS]), "")
    # A sex or an age alone could be an animal's, and one occupation could be that of a house's owner.
    if not noun and personal and len(personal | (names & {"age", "sex"})) >= 3:
        noun = "person"
    if noun in lexicon.PERSONS:
        return Subject(noun, "their")
    # The marital status in a table of loans is not the loan's.
    owns_columns = noun in lexicon.THINGS and not personal and not names & {"age", "income", "sex"}
    return Subject(noun or "case", "its" if owns_columns else "")
