import pytest

from explainee.correction.readers import published_readers
from explainee.perception.published import population_of, treebank_sentences, usable_ratings
from explainee.text.recognition import looks_foreign
from tests.support import replay


@pytest.mark.parametrize("language", ["en", "de"])
def test_fifty_ratings_account_for_most_of_a_left_out_readers_later_bias(reference_data, language):
    ratings = usable_ratings(reference_data, language)
    readers, populations = replay.each_reader(ratings), replay.populations_without_each(ratings)

    average, personal = (replay.replay(readers, replay.personally(populations, count)) for count in (0, 50))

    assert average.foreseen < 0.45
    assert personal.foreseen >= 0.6
    assert personal.gain > -personal.margin
    assert population_of(ratings).mean == pytest.approx(published_readers(language).mean)


@pytest.mark.parametrize(("language", "other"), [("en", "de"), ("de", "en")])
def test_real_sentences_are_seldom_taken_for_another_language(reference_data, language, other):
    sentences = [each.forms for each in treebank_sentences(reference_data, language).values()][:1000]
    assert sum(looks_foreign(forms, language) for forms in sentences) <= 10
    longer = [forms for forms in sentences if len(forms) >= 8]
    assert sum(looks_foreign(forms, other) for forms in longer) >= 0.8 * len(longer)
