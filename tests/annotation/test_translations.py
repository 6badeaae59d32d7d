import ast
import gettext
import re
from pathlib import Path

import polib
import pytest
from django.conf import settings

ROOT = Path(__file__).parents[2]


def phrases_in_the_source():
    phrases = set()
    for path in (ROOT / "templates").rglob("*.html"):
        phrases |= {
            found[2] for found in re.finditer(r"""\{% translate (["'])(.+?)\1 %\}""", path.read_text())
        }
    for app in ("studies", "recruiting", "annotation", "paradigms"):
        for path in (ROOT / app).rglob("*.py"):
            calls = (node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Call))
            phrases |= {call.args[0].value for call in calls if getattr(call.func, "id", "") == "_"}
    return phrases


@pytest.mark.parametrize("language", [code for code, _ in settings.LANGUAGES if code != "en"])
def test_every_phrase_is_translated_with_its_placeholders_and_compiled(language):
    folder = ROOT / "annotation" / "locale"
    written = polib.pofile(str(folder / language / "LC_MESSAGES" / "django.po"))
    compiled = gettext.translation("django", folder, [language])
    assert {entry.msgid for entry in written.translated_entries()} == phrases_in_the_source()
    for entry in written:
        assert compiled.gettext(entry.msgid) == entry.msgstr, "run compilemessages"
        assert set(re.findall(r"\{\w+\}|\[\[", entry.msgstr)) == set(re.findall(r"\{\w+\}|\[\[", entry.msgid))
