"""A study's analysis plan in words, for the Design tab, the ethics pack and the methods text."""

from dataclasses import dataclass

from explainee.stats.regression import ALPHA
from explainee.wording import counted
from studies.services import plans
from studies.task import Task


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


def describe_plan(task: Task) -> PlanText | None:
    plan = plans.analysis_plan(task)
    if plan is None:
        return None
    study = task.study
    labels = study.condition_labels
    comparisons = [f"“{labels[b]}” against “{labels[a]}”" for a, b in plan.pairs]
    if plan.interaction:
        comparisons = ["the interaction of “{}” and “{}”".format(*study.factors)]
        tests = (
            f"Its contrasts are tested two-sided, at {ALPHA:.0%} after Holm's adjustment over exactly these."
        )
    elif len(comparisons) > 1:
        tests = f"The tests are two-sided, at {ALPHA:.0%} after Holm's adjustment over exactly these."
    elif comparisons:
        tests = f"The test is two-sided, at {ALPHA:.0%}."
    else:
        tests = "No comparison of conditions is planned."
    if study.plan and study.plan.smallest_effect:
        tests += f" Equivalence within ±{study.plan.smallest_effect:g} is tested by two one-sided tests."
    outcome = plans.plan_outcomes(task).get(plan.outcome, f"“{plan.outcome}”")
    return PlanText(outcome, comparisons, f"{tests} All other analyses are exploratory.")
