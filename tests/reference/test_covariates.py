import pandas as pd
import pytest

from explainee.perception.published import treebank_sentences
from explainee.text import word_covariates

COLUMNS = ["word_length", "sentence_length", "word_position", "capitalization", "dependency_relation"]


@pytest.mark.parametrize(
    ("name", "language", "count"), [("en", "en", 7500), ("de", "de", 3750), ("correction", "en", 9000)]
)
def test_our_covariates_equal_the_published_ones_on_every_row(reference_data, name, language, count):
    published = pd.read_csv(reference_data / f"ratings/responses_{name}.csv", dtype={"sentence_id": str})
    sentences = treebank_sentences(reference_data, language)
    words = {id: word_covariates(sentences[id], language) for id in set(published.sentence_id)}
    ours = pd.DataFrame(words[row.sentence_id][row.word_position - 1] for row in published.itertuples())
    assert len(ours) == count
    pd.testing.assert_frame_equal(ours[COLUMNS], published[COLUMNS])
