"""Five paraphrases for each of the eight roles, and seven connectives for each relation.

{subject} is the features with what is known of their values, as in 'the high income'. [a|b] agrees with
it. What is usual is said of {factor} ('this factor') or of a typical case, never of the value at hand:
'the high debts unexpectedly count against a loan' would tell the reader that debts usually help.
"""

from explainee.narrative.ordering import Relation
from explainee.narrative.roles import Role

OPENING = "the model predicts {outcome}"
NO_FEATURES = "no single {noun} stands out in this case"
NO_EVIDENCE = "no single {noun} speaks strongly for this prediction"
ROUGH = "this is only a rough account of how the model reached its prediction"

TEMPLATES: dict[Role, tuple[str, ...]] = {
    Role.NORMAL_EVIDENCE: (
        "{subject} [supports|support] this prediction, as is typical",
        "{subject} [is a typical sign|are typical signs] of this outcome",
        "{subject} [points|point] to this outcome, just as expected",
        "{subject} [is one of|are among] the usual reasons for such a prediction",
        "this prediction rests on {subject}, as such predictions often do",
    ),
    Role.EXCEPTIONAL_EVIDENCE: (
        "{subject} [counts|count] in favour of the prediction more than usual",
        "{subject} [gives|give] unusually strong support to the prediction",
        "{subject} [is a stronger sign|are stronger signs] of this outcome than usual",
        "{subject} [points|point] to this outcome more strongly than usual",
        "{subject} [supports|support] the prediction, although {factor} would normally play little part",
    ),
    Role.CONTRARIAN_EVIDENCE: (
        "{subject} [supports|support] the prediction, on a point where such predictions usually meet doubt",
        "{subject} [points|point] to this outcome, and [sets|set] this case apart from the typical one",
        "{subject} [helps|help] the prediction here, where a typical case would raise doubts",
        "{subject} [speaks|speak] for the prediction, just where such predictions are usually weak",
        "{subject} [backs|back] the prediction in a way that is rare for this outcome",
    ),
    Role.MISSING_EVIDENCE: (
        "{subject} would normally support such a prediction, but [adds|add] little here",
        "the usual support from {subject} is weak or missing here",
        "{subject} would often point to this outcome, but [plays|play] little part this time",
        "this prediction relies less than usual on {subject}",
        "the prediction lacks the support it would normally get from {subject}",
    ),
    Role.MISSING_COUNTER_EVIDENCE: (
        "{subject} would normally count against such a prediction, but [matters|matter] little here",
        "{subject} [is|are] less of a concern than usual",
        "{subject} would often point away from this outcome, but [plays|play] little part this time",
        "{subject} [gives|give] less reason for doubt than usual",
        "the prediction is not held back by {subject} as much as usual",
    ),
    Role.NORMAL_COUNTER_EVIDENCE: (
        "{subject} [counts|count] against the prediction, which is normal in such cases",
        "{subject} [speaks|speak] against this outcome, as often happens with such predictions",
        "{subject} [raises|raise] some doubt, as is common with this kind of prediction",
        "{subject} [weakens|weaken] the prediction, but that is nothing unusual",
        "{subject} [is a point|are points] against the prediction, as is often the case",
    ),
    Role.EXCEPTIONAL_COUNTER_EVIDENCE: (
        "{subject} [counts|count] against the prediction more than usual",
        "{subject} [is an unusual reason|are unusual reasons] to doubt the prediction",
        "{subject} [weighs|weigh] unusually heavily against this outcome",
        "{subject} [raises|raise] more doubt than usual",
        "{subject} [weakens|weaken] the prediction, although {factor} would normally play little part",
    ),
    Role.CONTRARIAN_COUNTER_EVIDENCE: (
        "{subject} [counts|count] against the prediction, on a point where it would usually find support",
        "{subject} [points|point] away from this outcome, and [sets|set] this case apart from most",
        "{subject} [raises|raise] doubts here, where a typical case would offer support",
        "{subject} [speaks|speak] against the prediction, just where such predictions are usually strong",
        "{subject} [weakens|weaken] the prediction, and [is|are] out of line with the usual case",
    ),
}

# For a text whose class has too few examples to show what is usual. Only these two roles occur then.
PLAIN_TEMPLATES: dict[Role, tuple[str, ...]] = {
    Role.NORMAL_EVIDENCE: (
        "{subject} [supports|support] this prediction",
        "{subject} [points|point] to this outcome",
        "this prediction rests mainly on {subject}",
    ),
    Role.NORMAL_COUNTER_EVIDENCE: (
        "{subject} [counts|count] against the prediction",
        "{subject} [raises|raise] some doubt",
        "{subject} [speaks|speak] against this outcome",
    ),
}

CONNECTIVES: dict[Relation, tuple[str, ...]] = {
    Relation.EXPANSION: (
        "in addition", "also", "moreover", "what is more", "on top of that", "furthermore", "besides that",
    ),
    Relation.COMPARISON: (
        "however", "on the other hand", "by contrast", "still", "that said", "then again", "even so",
    ),
}  # fmt: skip
