"""The columns of a ratings table, named as in the files that Schuff et al. (2022) published."""

RATING = "human_importance_rating"
SCALE = (1, 2, 3, 4, 5, 6, 7)
SALIENCY = "saliency"
WORKER = "worker_id"
SENTENCE = "sentence_id"
DISPLAY = "visualization_condition"
ORDER = "condition_order"
TIME = "completion_time_ms"
EXCLUSION = "exclusion_reason"

NUMERIC = (
    SALIENCY,
    "display_index",
    "word_length",
    "sentence_length",
    "relative_word_frequency",
    "lemma_polarity",
    "normalized_saliency_rank",
    "word_position",
)
NEIGHBOURS = ("left_saliency", "right_saliency")
CATEGORICAL = ("capitalization", "dependency_relation")

HEATMAP, BARS, CORRECTED = "saliency", "bars", "saliency-corrected"

PLAIN_NAMES = {
    SALIENCY: "saliency",
    "display_index": "trial number",
    "word_length": "word length",
    "sentence_length": "sentence length",
    "relative_word_frequency": "word frequency",
    "lemma_polarity": "word sentiment",
    "normalized_saliency_rank": "saliency rank",
    "word_position": "word position",
    "left_saliency": "left neighbour's saliency",
    "right_saliency": "right neighbour's saliency",
    "capitalization": "capitalization",
    "dependency_relation": "dependency relation",
    DISPLAY: "display",
    ORDER: "order of displays",
    WORKER: "participant",
    SENTENCE: "sentence",
}


def display_name(display: str) -> str:
    return {HEATMAP: "heatmap", CORRECTED: "corrected heatmap"}.get(display, display)
