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

HEATMAP, BARS, CORRECTED = "saliency", "bars", "saliency-corrected"

COVARIATES = (
    Covariate(
        SALIENCY,
        "saliency",
        ends=("words with a low score", "words with a high score"),
        bounds=(0, 1),
        basis_size=20,
    ),
    Covariate(
        "display_index",
        "trial number",
        axis="Trials seen before",
        ends=("words early in the study", "words late in the study"),
        value="{} earlier trial(s)",
    ),
    Covariate(
        "word_length",
        "word length",
        axis="Word length (characters)",
        ends=("shorter words", "longer words"),
        value="{} character(s)",
    ),
    Covariate(
        "sentence_length",
        "sentence length",
        axis="Sentence length (tokens)",
        ends=("words in short sentences", "words in long sentences"),
        value="a sentence of {} token(s)",
    ),
    Covariate(
        "relative_word_frequency",
        "word frequency",
        ends=("rare words", "frequent words"),
        value="a frequency of {}",
    ),
    Covariate(
        "lemma_polarity",
        "word sentiment",
        axis="Word sentiment (negative to positive)",
        ends=("negative words", "positive words"),
        value="a sentiment of {}",
        bounds=(-1, 1),
    ),
    Covariate(
        "normalized_saliency_rank",
        "saliency rank",
        axis="Saliency rank (1 is the sentence's last)",
        ends=("words that outrank the rest of their sentence", "words that rank low in their sentence"),
        value="a normalized rank of {}",
        bounds=(0, 1),
    ),
    Covariate(
        "word_position",
        "word position",
        axis="Position in the sentence",
        ends=("words early in the sentence", "words late in the sentence"),
        value="position {}",
    ),
    *(
        Covariate(
            f"{side}_saliency",
            f"{side} neighbour's saliency",
            axis=f"Saliency of the {side} neighbour",
            ends=(f"words {place} a low-scoring word", f"words {place} a high-scoring word"),
            value=f"a {side} neighbour of saliency {{}}",
            bounds=(0, 1),
        )
        for side, place in (("left", "after"), ("right", "before"))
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
    outcomes=(Outcome(RATING, "importance", "ordinal", scale=SCALE),),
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
        "word_position",
        "relative_word_frequency",
        "capitalization",
        "lemma_polarity",
        "normalized_saliency_rank",
        "sentence_length",
        "display_index",
    ),
)

PLAIN_NAMES = {covariate.column: covariate.label for covariate in COVARIATES}
CATEGORICAL = tuple(covariate.column for covariate in COVARIATES if covariate.categorical)
