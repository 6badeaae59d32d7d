"""Correcting for one reader, from ratings that they gave."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from explainee.correction.batch import Correction
from explainee.correction.evidence import Setting, carried_rows, held_back
from explainee.correction.readers import BIASES, COLOUR, OF_BIASES, Belief, Population, Words
from explainee.text import Sentence, Token, covariate_recipe, word_covariates
from explainee.wording import counted

RATING = "human_importance_rating"
LATENT_PER_POINT = 2
# With fewer, the published readers' own estimates did little better than the average reader's.
ADVISED_RATINGS = 30
IGNORES_COLOURS = "This reader's ratings hardly follow the colours, so a change of colour can do little."


@dataclass(frozen=True)
class Person:
    population: Population
    belief: Belief
    ratings: int

    def correct(self, words: Words, scores: list[float], setting: Setting) -> Correction:
        rows = carried_rows(self.population, words, scores, setting)
        corrected = self.population.corrected(self.belief, rows)
        caution = setting.caution(BIASES) if setting.unknowns else ""
        if caution:
            corrected = held_back(np.array(scores), corrected)
        line = LATENT_PER_POINT * self.belief.mean
        before = rows[:, OF_BIASES] @ line[OF_BIASES]
        after = before + line[COLOUR] * (corrected - scores)
        notes = [*filter(None, [caution]), *self._notes()]
        return Correction(corrected.tolist(), before.tolist(), after.tolist(), notes, caution=caution)

    def _notes(self) -> list[str]:
        notes = []
        if self.ratings < ADVISED_RATINGS:
            notes.append(
                f"From {counted(self.ratings, 'rating')}, this is mostly the average reader's correction."
            )
        if self.belief.mean[COLOUR] < self.population.mean[COLOUR] / 3:
            notes.append(IGNORES_COLOURS)
        return notes


def read_person(ratings: Any, population: Population, language: str) -> Person:
    """From one reader's rows of a ratings table, as a file or a DataFrame."""
    from explainee.files import read_table
    from explainee.files.frames import as_source

    table = read_table(as_source(ratings, "reader"), required=("saliency", RATING))
    if "worker_id" in table:
        who = table.labels("worker_id")
        table.require(
            "worker_id", who == who.iloc[0], "differs from the first row. Give one reader's ratings"
        )
    if "visualization_condition" in table:
        is_heatmap = table.labels("visualization_condition").str.lower() != "bars"
        table.require(
            "visualization_condition", is_heatmap, "is not a heatmap. Leave out the ratings of bars"
        )
    shown = "shown_saliency" if "shown_saliency" in table else "saliency"
    scores, given = table.numbers(shown), table.numbers(RATING)
    table.require(shown, scores.between(0, 1), "must be between 0 and 1")
    table.require(RATING, given.between(1, 7), "must be a rating from 1 to 7")

    # Another tool's frequencies are on a scale of their own.
    is_ours = (
        "covariate_recipe" in table and (table.text("covariate_recipe") == covariate_recipe(language)).all()
    )
    usable = [name for name in BIASES if name in table and (is_ours or name != "relative_word_frequency")]
    columns = {name: table.numbers(name, allow_blank=True).tolist() for name in usable}
    if "token" in table:
        sentence = Sentence("", tuple(Token(form, form, "") for form in table.text("token")))
        computed = word_covariates(sentence, language)
        columns = {name: [word[name] for word in computed] for name in BIASES[:2]} | columns
    if "word_length" not in columns:
        raise table.source.error("it needs a column token or word_length, which says what was rated.")
    words = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    rows = population.rows(words, scores.tolist())
    in_turn = (
        table.numbers("display_index").argsort(kind="stable") if "display_index" in table else slice(None)
    )
    return Person(population, population.after(rows[in_turn], given.to_numpy()[in_turn]), len(rows))
