"""The word-rating columns of the export, named as in the files that Schuff et al. (2022) published."""

COLUMNS = {
    "token": "The rated token.",
    "sentence": "Its sentence's tokens, joined with spaces.",
    "human_importance_rating": "",  # Only its place: the question gives the entry.
    "saliency": "The token's score, from 0 to 1. In a corrected heatmap this is the original score.",
    "shown_saliency": "The colour saturation or bar height that was drawn for the token.",
    "normalized_saliency_rank": (
        "The descending rank of the original score, from 1, over the sentence length."
    ),
    "left_saliency": "The original score of the token before; 0 at the start of a sentence.",
    "right_saliency": "The original score of the token after; 0 at the end of a sentence.",
    "word_position": "The token's position, from 1.",
    "word_length": "Its length in characters.",
    "sentence_length": "The sentence's length in tokens.",
    "capitalization": "all_upper, first_upper or other.",
    "dependency_relation": "The Universal Dependencies label with its subtype.",
    "relative_word_frequency": (
        "The share of running text, from wordfreq, ignoring case; 0.03 for punctuation."
    ),
    "lemma_polarity": (
        "The lemma's value in the VADER lexicon over 4, from -1 to 1; else 0. Empty for German."
    ),
    "language": "The language of the sentences.",
    "covariate_recipe": "The version of the definitions above. A perception model applies only to its own.",
}
