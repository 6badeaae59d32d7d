"""Whatever a study may hold, it can export in flat memory and import again."""

import math
import tracemalloc

import pytest

from explainee.design.explanations import Text, TokenScores
from explainee.errors import InputError
from explainee.files import Source, documents
from studies import limits
from studies.models import Item, Study
from studies.services import drafts, sizes
from studies.services.study_file import export_study, import_study, stream_study


def with_items(study, count, explanation):
    data = {"input": "A text.", "prediction": "good", "truth": "bad"}
    items = [Item(name=f"r{n}", data=data, explanations={"own": explanation}) for n in range(count)]
    drafts.set_material(study, items, {})
    return study


def test_the_limits_of_a_study_add_up_to_no_more_than_those_of_an_import():
    # Base64 takes four bytes for three. A picture's name has up to 200 characters, of up to 6 bytes in JSON.
    pictures = math.ceil(limits.MAX_PICTURE_BYTES_PER_STUDY * 4 / 3) + limits.MAX_PICTURES * (4 + 1200 + 10)
    between_items = 4 * limits.MAX_ITEMS
    assert sizes.ITEMS.bytes + sizes.DESIGN.bytes + pictures + between_items < limits.MAX_STUDY_FILE_BYTES
    # Each character of a picture's name may be a comma or a bracket, which the reader counts.
    in_names = 201 * limits.MAX_PICTURES
    assert sizes.ITEMS.values + sizes.DESIGN.values + in_names + limits.MAX_ITEMS < sizes.FILE.values
    assert sizes.ITEMS.containers + sizes.DESIGN.containers + in_names < sizes.FILE.containers


def test_a_study_with_more_values_than_other_files_may_have_imports_its_own_file(make_study, researcher):
    # The reader counts values by their commas, so these stand in for 1,000 x 1,000 x 3 tokens and scores.
    study = with_items(make_study("advice", launch=False), 300, Text(text="," * 20_000))
    text = export_study(study)
    assert text.count(",") > 6_000_000 > documents.MAX_VALUES
    assert export_study(import_study(Source("study.json", text.encode()), researcher)) == text


def test_items_that_no_import_would_take_are_refused_and_change_nothing(make_study):
    study = make_study("advice", launch=False)
    before = export_study(study)
    with pytest.raises(InputError, match=r"The items with their explanations .* limit of 140 MB, 8,000,000"):
        with_items(study, 401, Text(text="," * 20_000))
    assert export_study(Study.objects.get(pk=study.pk)) == before


def test_a_design_that_no_import_would_take_is_refused(make_study):
    study = make_study("advice", launch=False)
    stages = drafts.design_of(study)["stages"]
    stages[3:3] = [{"type": "instructions", "text": "[" * 50_000}] * 6
    with pytest.raises(InputError, match=r"The design and the settings .* 250,000 lists"):
        drafts.change_design(study, {"stages": stages})


def test_the_memory_of_an_export_does_not_grow_with_the_items(make_study):
    scores = TokenScores(tokens=[f"word{n}" for n in range(300)], scores=[n / 7 for n in range(300)])
    peaks = []
    for count in (50, 400):
        study = with_items(make_study("advice", launch=False), count, scores)
        tracemalloc.start()
        size = sum(map(len, stream_study(study)))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        # A token takes at least 8 characters, and a score at least 4.
        assert size > count * 300 * 12
    assert peaks[1] < 2 * peaks[0]
