"""Sample items for the templates and their rehearsals."""

import json
from importlib.resources import files
from typing import NamedTuple

from explainee.design.explanations import FeatureWeights, Text
from explainee.design.stages import TEST_ITEMS
from explainee.items.case import Case

SAMPLE_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
SAMPLE_SOURCE = (
    "Explainee's sample of model-written film and restaurant reviews with model-labelled true classes, whose "
    f"predictions and confidences come from {SAMPLE_MODEL}, whose token scores come from integrated "
    "gradients and occlusion on that classifier, and whose summaries name the words on which both methods "
    "agree (the reviews were selected so that the classes are balanced and the classifier is wrong about a "
    "third of the time)"
)


class Sample(NamedTuple):
    file: str
    source: str
    """Completes "The items are from"."""

    def cases(self) -> list[Case]:
        # Not through the reader of items files, whose tables would load pandas.
        lines = files(__name__).joinpath(self.file).read_text(encoding="utf-8").splitlines()
        return [Case.model_validate_json(line) for line in lines]

    def table(self) -> list[dict[str, object]]:
        """Return the items as a researcher would have them in a spreadsheet."""
        rows = []
        for case in self.cases():
            row: dict[str, object] = {"id": case.id, **(dict(case.record) or {"text": case.input})}
            facts = {name: getattr(case, name) for name in ("prediction", "confidence", "truth")}
            row |= {name: fact for name, fact in facts.items() if fact is not None}
            for name, each in case.explanations.items():
                if isinstance(each, Text):
                    # Its header is all that tells such a column from any other text.
                    row[f"{name} explanation"] = each.text
                elif isinstance(each, FeatureWeights):
                    row[name] = json.dumps(dict(each.weights), ensure_ascii=False)
                else:
                    row[name] = each.model_dump_json(exclude={"type"})
            rows.append(row | {"stage": case.stage or TEST_ITEMS})
        return rows


REVIEWS = Sample("reviews.jsonl", SAMPLE_SOURCE)
FLATS = Sample(
    "flats.jsonl",
    "Explainee's sample of made-up flats and their monthly rents, whose predictions and weights come from a "
    "linear regression on other made-up flats",
)
QUESTIONS = Sample(
    "questions.jsonl", "Explainee's sample of model-written everyday questions and explanations"
)
SAMPLE_SOURCES = tuple(each.source for each in (REVIEWS, FLATS, QUESTIONS))

_COLUMNS = ("name", "text", "type", "scale", "reverse", "points", "lowest", "highest", "options")
EXAMPLE_QUESTIONS: list[dict[str, object]] = [
    dict(zip(_COLUMNS, row, strict=True))
    for row in (
        ("rely", "I would rely on it.", "scale", "trust", "no", 7, "Not at all", "Fully", ""),
        ("wary", "It makes me wary.", "scale", "trust", "yes", 7, "Not at all", "Fully", ""),
        ("job", "What is your role?", "choice", "", "", "", "", "", "Student | Staff | Other"),
    )
]
"""The rows of a questionnaire table for a newcomer to copy."""
