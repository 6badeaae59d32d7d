"""Paraphrases for each place that a sentence can take, and seven connectives for each relation.

A sentence's facts fill one slot. {things} takes them as noun phrases, {facts} as clauses, {reasons} as
either, and {also} as clauses about the row with 'also' in the first. [a|b] agrees with them in number.
A template claims nothing but its side: all else comes from checked claims.
No template has 'the prediction that', which would read as what is predicted, or 'in favour',
which would read as good for the applicant or the patient.
"""

from explainee.narrative.claims import Direction
from explainee.narrative.ordering import Relation

OPENING = "the model predicts {outcome}"
NO_FEATURES = "no single {noun} stands out in this case"
NO_EVIDENCE = "no single {noun} speaks strongly for this prediction"
ROUGH = "this is only a rough account of how the model reached its prediction"

STRONGEST: dict[Direction, tuple[str, ...]] = {
    "for": ("the main reason is {reasons}", "the strongest evidence is {reasons}"),
    "against": (
        "the main reason for doubt is {reasons}",
        "the main point against the prediction is {reasons}",
    ),
}
# The first sentence of a side.
FIRST: dict[Direction, tuple[str, ...]] = {
    "for": (
        "[one reason is|among the reasons are] {reasons}",
        "{things} [supports|support] the prediction",
        "{things} [speaks|speak] for the prediction",
    ),
    "against": (
        "{things} [points|point] the other way",
        "{things} [counts|count] against the prediction",
        "{things} [raises|raise] some doubt",
        "against this, {facts}",
        "[one reason for doubt is|among the reasons for doubt are] {reasons}",
    ),
    "little": (
        "{things} [matters|matter] little here",
        "{things} [makes|make] little difference",
        "{things} [plays|play] little part here",
        "it matters little here that {facts}",
        "it makes little difference that {facts}",
    ),
}
# A later sentence of a side, which says by itself that it adds to the one before.
FURTHER: dict[Direction, tuple[str, ...]] = {
    "for": (
        "[another reason is|other reasons are] {reasons}",
        "{also}",
        "{things} [points|point] the same way",
        "{things} also [supports|support] the prediction",
        "{things} [adds|add] to the evidence",
        "[a further reason is|further reasons are] {reasons}",
    ),
    "against": (
        "[another reason for doubt is|other reasons for doubt are] {reasons}",
        "{also}",
        "{things} also [counts|count] against the prediction",
        "{things} [adds|add] to the doubt",
    ),
}
# A later sentence of a side, after a connective that says so.
CONNECTED: dict[Direction, tuple[str, ...]] = {
    "for": ("{facts}", "{things} [supports|support] the prediction"),
    "against": ("{facts}", "{things} [counts|count] against the prediction"),
}
# After one of these, a bare fact reads as a doubt.
PLAIN_TURNS = ("however", "on the other hand", "that said", "then again")
# The two missing roles, by the side that the feature takes in most of the class.
MISSING: dict[Direction, tuple[str, ...]] = {
    "for": (
        "the {name} usually [supports|support] such a prediction, but at {value} [it adds|they add] little",
    ),
    "against": (
        "the {name} usually [counts|count] against such a prediction, "
        "but at {value} [it matters|they matter] little",
    ),
}
UNUSED_BLANK = ("{facts}, so [that plays|these play] no part",)
ABSENT_WORDS = ("this text lacks {things}",)

ALL_TEMPLATES = [
    template
    for group in (STRONGEST, FIRST, FURTHER, CONNECTED, MISSING)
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
