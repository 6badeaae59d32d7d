"""The columns of a ratings table as Schuff et al. (2022) published them, and their paper's specification."""

from explainee.stats.specification import Covariate, Outcome, Specification, Variable

RATING = "human_importance_rating"
SCALE = (1, 2, 3, 4, 5, 6, 7)
SALIENCY = "saliency"
WORKER = "worker_id"
SENTENCE = "sentence_id"
DISPLAY = "visualization_condition"
ORDER = "condition_order"
TIME = "completion_time_ms"
NEIGHBOURS = ("left_saliency", "right_saliency")
EDGE = "sentence_edge"

HEATMAP, BARS, CORRECTED = "saliency", "bars", "saliency-corrected"

COVARIATES = (
    Covariate(SALIENCY, "saliency", "words with a [low|high] score", bounds=(0, 1), basis_size=20),
    Covariate(
        "display_index",
        "trial number",
        "words [early|late] in the study",
        "{} earlier trial[|s]",
        axis="Trials seen before",
    ),
    Covariate(
        "word_length",
        "word length",
        "[shorter|longer] words",
        "{} character[|s]",
        axis="Word length (characters)",
    ),
    Covariate(
        "sentence_length",
        "sentence length",
        "words in [short|long] sentences",
        "a sentence of {} token[|s]",
        axis="Sentence length (tokens)",
    ),
    Covariate("relative_word_frequency", "word frequency", "[rare|frequent] words", "a frequency of {}"),
    Covariate(
        "lemma_polarity",
        "word sentiment",
        "[negative|positive] words",
        "a sentiment of {}",
        axis="Word sentiment (negative to positive)",
        bounds=(-1, 1),
    ),
    Covariate(
        "normalized_saliency_rank",
        "saliency rank",
        "words that [outrank the rest of|rank low in] their sentence",
        "a normalized rank of {}",
        axis="Saliency rank (1 is the sentence's last)",
        bounds=(0, 1),
    ),
    Covariate(
        "word_position",
        "word position",
        "words [early|late] in the sentence",
        "position {}",
        axis="Position in the sentence",
    ),
    *(
        Covariate(
            f"{side}_saliency",
            f"{side} neighbour's saliency",
            f"words {place} a [low|high]-scoring word",
            f"a {side} neighbour of saliency {{}}",
            axis=f"Saliency of the {side} neighbour",
            bounds=(0, 1),
        )
        for side, place in (("left", "after"), ("right", "before"))
    ),
    Covariate(
        EDGE,
        "place at the sentence's edge",
        categorical=True,
        levels={
            "inside": "a neighbour on each side",
            "first": "no left neighbour",
            "last": "no right neighbour",
            "alone": "no neighbour",
        },
    ),
    Covariate(
        "capitalization",
        "capitalization",
        categorical=True,
        levels={"all_upper": "all capitals", "first_upper": "a capital first letter", "other": "lower case"},
    ),
    Covariate("dependency_relation", "dependency relation", value="the relation “{}”", categorical=True),
)

PAPER = Specification(
    outcome=Outcome(RATING, "importance", "ordinal", scale=SCALE),
    conditions={HEATMAP: "heatmap", CORRECTED: "corrected heatmap", BARS: "bars"},
    item=Variable(SENTENCE, "sentence"),
    condition=Variable(DISPLAY, "display"),
    covariates=COVARIATES,
    baseline=HEATMAP,
    order=Covariate(ORDER, "order of displays", value="the order “{}”", categorical=True),
    signal=SALIENCY,
    expendable=(
        "dependency_relation",
        ORDER,
        *NEIGHBOURS,
        EDGE,
        "word_position",
        "relative_word_frequency",
        "capitalization",
        "lemma_polarity",
        "normalized_saliency_rank",
        "sentence_length",
        "display_index",
    ),
)


def is_own(column: str, specification: Specification) -> bool:
    """Whether the column is a covariate that a study has added to the paper's."""
    return any(each.column == column for each in specification.covariates if each not in COVARIATES)


PLAIN_NAMES = {covariate.column: covariate.label for covariate in COVARIATES}
CATEGORICAL = tuple(covariate.column for covariate in COVARIATES if covariate.categorical)
