"""A draft's languages: its texts follow that of the interface, and that of the material follows the items."""

import re
import unicodedata
from collections.abc import Iterator

import chardet

from explainee.display.languages import is_unspaced, runs_from_the_right
from studies.models import Study
from studies.registry import TEMPLATES
from studies.services.consent import BLANK_TO_FILL

PARAGRAPH_BREAK = re.compile(r"(\r?\n\r?\n)")
LETTERS_JUDGED = 5_000
# English has a few letters with accents, as in café. Languages that use them have more.
LEAST_SHARE_WITH_ACCENTS = 0.02


def follow_language(study: Study, earlier: str) -> None:
    """Translate the paragraphs that still stand as a template wrote them in the `earlier` language.

    What the researcher has written into their blanks is carried over.
    """
    translations = dict(zip(_template_paragraphs(earlier), _template_paragraphs(study.language), strict=True))
    classes = [option for question in study.stages.class_questions for option in question.options]
    texts = [(part, name) for part, name in study.stages.texts() if not any(part is each for each in classes)]
    for part, name in [*texts, (study, "title"), (study, "public_title")]:
        pieces = PARAGRAPH_BREAK.split(getattr(part, name))
        setattr(part, name, "".join(_translated(piece, translations) for piece in pieces))


def _template_paragraphs(language: str) -> Iterator[str]:
    """Yield those of all templates, whose stages the editor adds to any study, in a fixed order."""
    for template in TEMPLATES.values():
        design = template.design_in(language)
        yield design["title"]
        for part, name in design["stages"].texts():
            yield from getattr(part, name).split("\n\n")


def _translated(paragraph: str, translations: dict[str, str]) -> str:
    if paragraph in translations:
        return translations[paragraph]
    for original, translation in translations.items():
        if len(around := BLANK_TO_FILL.split(original)[::2]) == 2:
            start, end = around
            if paragraph.startswith(start) and paragraph.endswith(end):
                filling = paragraph.removeprefix(start).removesuffix(end)
                return filling.join(BLANK_TO_FILL.split(translation)[::2])
    return paragraph


def language_of_material(study: Study, text: str) -> str:
    """Return the language that new items most likely have. One that the researcher has named stays."""
    current, interface = study.text_language, study.language
    letters = [each for each in text[: 2 * LETTERS_JUDGED] if each.isalpha()][:LETTERS_JUDGED]
    if current not in ("en", interface) or not letters:
        return current
    guess = chardet.detect(text[: 2 * LETTERS_JUDGED].encode())["language"] or current
    if guess == interface.partition("-")[0]:
        return interface
    is_latin = 2 * sum(unicodedata.name(each, "").startswith("LATIN") for each in letters) > len(letters)
    if guess == "en" or not is_latin:
        return guess
    # Guesses among the languages with Latin letters are often wrong for short texts.
    interface_is_latin = not (runs_from_the_right(interface) or is_unspaced(interface))
    if sum(not each.isascii() for each in letters) > LEAST_SHARE_WITH_ACCENTS * len(letters):
        return interface if interface_is_latin and interface != "en" else guess
    return current if interface_is_latin else "en"
