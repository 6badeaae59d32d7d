import io
import subprocess

import pandas as pd
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.services import exports, simulation
from explainee.files import read_table
from explainee.text import Sentence, Token
from paradigms.word_rating import material
from recruiting.services import lifecycle
from studies.models.participant import new_pseudonym
from tests.support import needs
from tests.support.studies import Visitor

COMMENT = 'Hard, "very" hard;\nsee line two, naïvely'


def download(panel, study, name):
    return b"".join(panel.get(study.page_url("download"), {"file": name}))


def table(panel, study, name):
    return pd.read_csv(
        io.BytesIO(download(panel, study, name)), keep_default_na=False, dtype={"worker_id": str}
    )


def study_of(make_study, researcher, words, scores, **fields):
    study = make_study(launch=False, traps=0, **fields)
    sentences = [
        Sentence(str(n), tuple(Token(word, word.lower(), "obj") for word in words)) for n in range(30)
    ]
    material.use_sentences(study, sentences, {sentence.id: scores for sentence in sentences})
    lifecycle.launch(study, researcher)
    return study


def test_the_ratings_table_holds_what_was_shown_and_answered(make_study, researcher, take_part, panel):
    study = study_of(make_study, researcher, ["I", "Love", "it"], [0.2, 0.9, 0.5])
    participant = take_part(study)
    ratings = table(panel, study, "ratings.csv")
    columns = ["token", "saliency", "left_saliency", "right_saliency", "normalized_saliency_rank"]
    columns += ["word_position", "word_length", "sentence_length", "capitalization", "lemma_polarity"]
    # VADER has 3.2 for "love", of at most 4.
    assert set(ratings[columns].round(3).itertuples(index=False, name=None)) == {
        ("I", 0.2, 0, 0.9, 1, 1, 1, 3, "all_upper", 0),
        ("Love", 0.9, 0.2, 0.5, 0.333, 2, 4, 3, "first_upper", 0.8),
        ("it", 0.5, 0.9, 0, 0.667, 3, 2, 3, "other", 0),
    }
    given = [trial.answer["rating"] for trial in participant.trials.order_by("position")]
    assert list(ratings.human_importance_rating) == given and list(ratings.display_index) == list(range(30))
    assert set(ratings.worker_id) == {participant.pseudonym} and not ratings.simulated.any()


def test_a_corrected_heatmap_exports_both_the_original_and_the_shown_score(
    make_study, researcher, take_part, panel
):
    words, scores = ["a", "extraordinarily", "good", "day"], [0.6, 0.3, 0.8, 0.5]
    study = study_of(make_study, researcher, words, scores, conditions=["saliency-corrected"])
    take_part(study)
    ratings = table(panel, study, "ratings.csv")
    shown = ratings.groupby("token").shown_saliency.mean()
    assert ratings.groupby("token").saliency.first().to_dict() == dict(zip(words, scores, strict=True))
    # Schuff et al. (2022): a longer word looks more important, so it needs less colour.
    assert shown["a"] - shown["extraordinarily"] > 0.6 - 0.3 + 0.01


def test_traps_are_left_out_and_unfinished_participants_are_marked(make_study, take_part, panel):
    study = make_study()
    take_part(study, "PLATFORM-ID-1"), take_part(study, "PLATFORM-ID-2", answers=1)
    assert table(panel, study, "ratings.csv").exclusion_reason.tolist() == [""] * 6 + ["did not finish"]
    assert table(panel, study, "participants.csv").status.tolist() == ["completed", "active"]
    assert not any(b"PLATFORM-ID" in download(panel, study, name) for name in exports.DOWNLOADS)


def test_the_codebook_explains_every_column(make_study, panel):
    study = make_study()
    codebook = table(panel, study, "codebook.csv")
    for name in ("ratings.csv", "other-answers.csv", "participants.csv", "comments.csv"):
        assert list(codebook[codebook.file == name].column) == list(table(panel, study, name).columns)


@needs.mgcv
def test_a_comment_reads_back_equal_in_pandas_and_r(make_study, panel, tmp_path):
    study = make_study()
    Visitor(study).begin().answer(1, comment=COMMENT).answer()
    assert table(panel, study, "comments.csv").comment.tolist() == [COMMENT]
    (tmp_path / "ratings.csv").write_bytes(download(panel, study, "ratings.csv"))
    script = 'd <- read.csv("ratings.csv", encoding = "UTF-8"); cat(nrow(d), utf8ToInt(d$comment[1]))'
    read = subprocess.run(["Rscript", "-e", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert [int(number) for number in read.stdout.split()] == [6, *map(ord, COMMENT)]


def test_formulas_stay_text_and_odd_tokens_come_back(make_study, researcher, panel):
    study = study_of(make_study, researcher, ["-", "=", "NA"], [0.1, 0.2, 0.3])
    Visitor(study).begin().answer(comment="=1+1")
    assert set(table(panel, study, "ratings.csv").comment) == {"'=1+1"}
    ours = read_table(exports.ratings_source(study), ["token"]).frame
    assert set(ours.token) == {"-", "=", "NA"} and set(ours.comment) == {"=1+1"}


def test_a_comment_is_shown_as_text_beside_its_stimulus(make_study, researcher, panel):
    study = study_of(make_study, researcher, ["<unk>", "<b>"], [1.0, 0.0])
    Visitor(study).begin().answer(1, comment="<i>odd</i> token")
    page = panel.get(study.page_url("comments")).text
    assert "&lt;i&gt;odd&lt;/i&gt; token" in page and 'xp-r255">&lt;unk&gt;</bdi>' in page


@pytest.mark.parametrize("template", ["three-displays", "decision"])
def test_the_dashboards_queries_do_not_grow_with_the_participants(make_study, panel, template):
    counts = []
    for places in (4, 48):
        study = make_study(template, items=8, places=places, simulated=True)
        simulation.fill_with_simulated(study, careless=places // 4)
        with CaptureQueriesContext(connection) as queries:
            page = panel.get(study.page_url("overview")).text
        assert f"{places} of {places}" in page
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_simulated_answers_cannot_enter_a_real_study(make_study):
    study = make_study()
    with pytest.raises(ValueError, match="real participants"):
        simulation.fill_with_simulated(study)
    assert not study.participants.exists()


def test_no_pseudonym_can_be_read_as_a_number():
    # Of twelve random hexadecimal digits, about one in 130 could.
    pseudonyms = pd.Series([new_pseudonym() for _ in range(5_000)])
    assert pseudonyms.is_unique and not pseudonyms.str.fullmatch(r"\d+(e\d+)?").any()
