"""Sample items for the templates and their rehearsals."""

from importlib.resources import files
from typing import NamedTuple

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
