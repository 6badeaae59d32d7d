"""Sample items for the templates and their rehearsals: 40 short reviews, with a classifier's explanations."""

from importlib.resources import files

from explainee.items.case import Case

SAMPLE_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
SAMPLE_SOURCE = (
    "Explainee's sample of model-written film and restaurant reviews with model-labelled true classes, whose "
    f"predictions and confidences come from {SAMPLE_MODEL}, whose token scores come from integrated "
    "gradients and occlusion on that classifier, and whose summaries name the words on which both methods "
    "agree (the reviews were selected so that the classes are balanced and the classifier is wrong about a "
    "third of the time)"
)


def sample_cases() -> list[Case]:
    # Not through the reader of items files, whose tables would load pandas.
    lines = files(__name__).joinpath("reviews.jsonl").read_text(encoding="utf-8").splitlines()
    return [Case.model_validate_json(line) for line in lines]
