"""Paraphrases for each side that a feature can take, and seven connectives for each relation.

{fact} is what the row holds, with how usual that is. {subject} is a feature, or some words, and [a|b]
agrees with it. A template claims nothing but its side: all else comes from checked claims.
No template has 'the prediction that', which would read as what is predicted, or 'in favour',
which would read as good for the applicant or the patient.
"""

from explainee.narrative.claims import Direction
from explainee.narrative.ordering import Relation

OPENING = "the model predicts {outcome}"
NO_FEATURES = "no single {noun} stands out in this case"
NO_EVIDENCE = "no single {noun} speaks strongly for this prediction"
ROUGH = "this is only a rough account of how the model reached its prediction"

TEMPLATES: dict[Direction, tuple[str, ...]] = {
    "for": (
        "one reason is that {fact}",
        "a point that supports the prediction is that {fact}",
        "part of the reason is that {fact}",
        "the prediction gains support because {fact}",
        "one sign of this outcome is that {fact}",
    ),
    "against": (
        "one reason for doubt is that {fact}",
        "a point against the prediction is that {fact}",
        "the prediction loses some support because {fact}",
        "there is some doubt because {fact}",
        "one sign against this outcome is that {fact}",
    ),
    "little": (
        "it matters little here that {fact}",
        "the model gives little weight to the fact that {fact}",
        "it counts for little that {fact}",
        "the model makes little of the fact that {fact}",
        "it is of little weight here that {fact}",
    ),
}
STRONGEST: dict[Direction, tuple[str, ...]] = {
    "for": ("the main reason is that {fact}", "the strongest sign of this outcome is that {fact}"),
    "against": (
        "the main reason for doubt is that {fact}",
        "the strongest point against the prediction is that {fact}",
    ),
}
# The two missing roles, by the side that the feature takes in most of the class.
MISSING: dict[Direction, tuple[str, ...]] = {
    "for": (
        "{subject} usually [supports|support] this outcome, but [adds|add] little here: {fact}",
        "{subject} usually [speaks|speak] for this outcome, but [plays|play] little part here: {fact}",
    ),
    "against": (
        "{subject} usually [counts|count] against this outcome, but [matters|matter] little here: {fact}",
        "{subject} usually [speaks|speak] against this outcome, but [plays|play] little part here: {fact}",
    ),
}
UNUSED_BLANK = ("{fact}, so it plays no part here",)

WORD_TEMPLATES: dict[Direction, tuple[str, ...]] = {
    "for": (
        "{subject} [supports|support] this prediction",
        "{subject} [points|point] to this outcome",
        "{subject} [speaks|speak] for this outcome",
    ),
    "against": (
        "{subject} [counts|count] against the prediction",
        "{subject} [raises|raise] some doubt",
        "{subject} [speaks|speak] against this outcome",
    ),
    "little": ("{subject} [plays|play] little part here", "{subject} [matters|matter] little here"),
}
ABSENT_WORDS = ("this text lacks {subject}",)

ALL_TEMPLATES = [
    template
    for group in (TEMPLATES, STRONGEST, MISSING, WORD_TEMPLATES)
    for paraphrases in group.values()
    for template in paraphrases
] + [*UNUSED_BLANK, *ABSENT_WORDS]

CONNECTIVES: dict[Relation, tuple[str, ...]] = {
    Relation.EXPANSION: (
        "in addition", "also", "moreover", "what is more", "on top of that", "furthermore", "besides that",
    ),
    Relation.COMPARISON: (
        "however", "on the other hand", "by contrast", "still", "that said", "then again", "even so",
    ),
}  # fmt: skip
