"""A study's analysis plan in words, for the Design tab, the ethics pack and the methods text."""

from dataclasses import dataclass

from explainee.stats.significance import ALPHA
from explainee.wording import counted
from studies.paradigm import Paradigm


@dataclass(frozen=True)
class PlanText:
    outcome: str
    comparisons: list[str]
    rule: str

    @property
    def paragraph(self) -> str:
        sentences = [f"The analysis plan was fixed at launch. The primary outcome was {self.outcome}."]
        if self.comparisons:
            sentences.append(f"We planned {counted(len(self.comparisons), 'comparison')} on it:")
            sentences.append(f"{'; '.join(self.comparisons)}.")
        return " ".join([*sentences, self.rule])


def describe_plan(paradigm: Paradigm) -> PlanText | None:
    plan = paradigm.analysis_plan()
    if plan is None:
        return None
    labels = paradigm.study.condition_labels
    comparisons = [f"“{labels[b]}” against “{labels[a]}”" for a, b in plan.pairs]
    if len(comparisons) > 1:
        tests = f"The tests are two-sided, at {ALPHA:.0%} after Holm's adjustment over exactly these."
    elif comparisons:
        tests = f"The test is two-sided, at {ALPHA:.0%}."
    else:
        tests = "No comparison of conditions is planned."
    outcome = paradigm.plan_outcomes().get(plan.outcome, f"“{plan.outcome}”")
    return PlanText(outcome, comparisons, f"{tests} All other analyses are exploratory.")
