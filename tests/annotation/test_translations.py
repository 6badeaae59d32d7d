import ast
import gettext
import re
from collections import Counter
from pathlib import Path

import polib
import pytest
from django.conf import settings
from django.utils import translation
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
LOCALE = ROOT / "annotation" / "locale"
PLURAL_FORMS = {"de": 2, "es": 2, "fr": 2, "zh": 1, "ar": 6}
AT_RANDOM = {"de": "zufällig", "es": "azar", "fr": "hasard", "zh": "随机", "ar": "عشوائ"}

pytestmark = pytest.mark.parametrize("language", [code for code, _ in settings.LANGUAGES if code != "en"])


@pytest.fixture(scope="module")
def phrases_in_the_source():
    phrases = set()
    for app in ("studies", "recruiting", "annotation", "paradigms"):
        for path in (ROOT / app).rglob("*.py"):
            calls = (node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Call))
            marked = [call for call in calls if getattr(call.func, "id", "") in ("_", "gettext_noop")]
            # A phrase that is marked in one place can be looked up through a variable in another.
            phrases |= {call.args[0].value for call in marked if isinstance(call.args[0], ast.Constant)}
    return phrases


@pytest.fixture
def catalogue(language):
    return polib.pofile(str(LOCALE / language / "LC_MESSAGES" / "django.po"))


def translation_with(catalogue, english):
    (entry,) = (entry for entry in catalogue if english in entry.msgid)
    return entry.msgstr


def test_every_phrase_is_translated(catalogue, phrases_in_the_source):
    assert {entry.msgid for entry in catalogue.translated_entries()} == phrases_in_the_source
    assert catalogue.percent_translated() == 100


def test_placeholders_and_blanks_to_fill_are_kept(catalogue):
    def placeholders(text):
        return Counter(re.findall(r"\{\w*\}|\[\[|\]\]|\d+", text))

    for entry in catalogue:
        assert placeholders(entry.msgstr) == placeholders(entry.msgid), entry.msgstr


def test_headings_and_bold_text_survive_markdown(catalogue):
    """Markdown leaves ** as it is between a Chinese full stop and the next character."""

    def tags(text):
        return re.findall(r"<\w+>", MarkdownIt().render(text))

    for entry in catalogue:
        assert tags(entry.msgstr) == tags(entry.msgid), entry.msgstr


def test_the_compiled_file_is_current(catalogue, language):
    compiled = polib.mofile(str(LOCALE / language / "LC_MESSAGES" / "django.mo"))
    assert {entry.msgid: entry.msgstr for entry in compiled} == {
        entry.msgid: entry.msgstr for entry in catalogue.translated_entries()
    }, "run compilemessages"


def test_django_prefers_these_translations_to_its_own(catalogue, language):
    with translation.override(language):
        for entry in catalogue:
            assert translation.gettext(entry.msgid) == entry.msgstr


def test_the_header_names_the_language_its_plurals_and_who_wrote_it(catalogue, language):
    assert "model-written" in catalogue.header
    assert catalogue.metadata["Language"] == language
    plural = gettext.translation("django", LOCALE, [language]).plural
    assert {plural(count) for count in range(200)} == set(range(PLURAL_FORMS[language]))


def test_the_debrief_says_that_the_colours_were_random(catalogue, language):
    assert AT_RANDOM[language] in translation_with(catalogue, "we drew the colours at random")


def test_the_consent_quotes_the_link_to_withdraw_as_it_is_labelled(catalogue):
    link = catalogue.find("Withdraw from the study").msgstr
    assert link in translation_with(catalogue, "Taking part is voluntary")
