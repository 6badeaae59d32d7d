"""What the methods can truly say of a decision study, whose file may have been edited before an import."""

from typing import TYPE_CHECKING

from explainee.design.explanations import Justification
from explainee.wording import counted
from paradigms.decision import material
from paradigms.decision.data import EXPLANATION

if TYPE_CHECKING:
    from paradigms.decision.paradigm import Case, Decision


def describe(decision: "Decision") -> str:
    settings, cases = decision.settings, decision.items_for(decision.study.stages.main_task.items)
    sentences = [f"Participants saw a classifier's predictions for {counted(len(cases), 'case')}."]
    if all(case.data.record for case in cases):
        sentences.append("Every condition showed the case's values, without a name or id.")
    if is_as_drawn(decision):
        drawn = "The cases were drawn at random"
        if settings.wrong_percent is not None:
            drawn += f" so that the model's advice was wrong in about {settings.wrong_percent}%"
        sentences += [f"{drawn}.", "The justifications were generated after Biran and McKeown (2017)."]
    sentences.append(
        f"Each time they decided whether to act, which was right if the true class was “{settings.act_on}”."
    )
    return " ".join(sentences)


def is_as_drawn(decision: "Decision") -> bool:
    """Whether the cases are still those that were drawn from a data set, with their generated texts."""
    texts = ((case.data.statement, _reasons(case).text) for case in decision.outline)
    return decision.settings.fingerprint == material.fingerprint(texts)


def _reasons(case: "Case") -> Justification:
    reasons = case.explanations.get(EXPLANATION)
    return reasons if isinstance(reasons, Justification) else Justification(text="", weights=[])
