"""The three studies of Schuff et al. (2022), as starting points."""

from annotation.word_rating import texts
from annotation.word_rating.kind import WordRating
from explainee.gamm.columns import BARS, CORRECTED, HEATMAP
from studies.kinds import Template

_ENGLISH = {
    "title": "How important is this word?",
    "language": "en",
    "consent": texts.consent("en", "You will see short sentences and rate one word in each."),
    "wording": texts.WORDING["en"],
    "settings": {"count": 150, "min_tokens": 1, "max_tokens": 11},
}

TEMPLATES = [
    Template(
        "sentiment-en",
        "English reviews as heatmaps with random scores. Finds out what biases readers.",
        WordRating.name,
        _ENGLISH
        | {
            "places": 50,
            "conditions": [HEATMAP],
            "instructions": texts.HEATMAP_INSTRUCTIONS,
            "debrief": texts.RANDOM_DEBRIEF,
        },
    ),
    Template(
        "factcheck-de",
        "The same in German, framed as fact checking.",
        WordRating.name,
        {
            "title": "Wie wichtig ist dieses Wort?",
            "language": "de",
            "places": 25,
            "conditions": [HEATMAP],
            "consent": texts.consent("de", "Sie sehen kurze Sätze und bewerten in jedem ein Wort."),
            "instructions": texts.GERMAN_INSTRUCTIONS,
            "debrief": texts.GERMAN_DEBRIEF,
            "wording": texts.WORDING["de"],
            "settings": {"count": 150, "min_tokens": 4, "max_tokens": 19},
        },
    ),
    Template(
        "three-displays",
        "Heatmap, corrected heatmap and bars in counterbalanced blocks. Finds out which removes which bias.",
        WordRating.name,
        _ENGLISH
        | {
            "places": 60,
            "conditions": [HEATMAP, CORRECTED, BARS],
            "instructions": texts.DISPLAYS_INSTRUCTIONS,
            "debrief": texts.DISPLAYS_DEBRIEF,
        },
    ),
]
