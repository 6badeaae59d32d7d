"""The power to find each bias of a plan's model."""

from dataclasses import replace

import numpy as np

from explainee.errors import InputError
from explainee.perception.columns import CATEGORICAL, HEATMAP, NEIGHBOURS, PAPER, PLAIN_NAMES
from explainee.perception.power.plan import Plan
from explainee.perception.power.study import simulate_study
from explainee.perception.settings import specify
from explainee.power.curve import PowerCurve
from explainee.stats.verdicts import Verdicts
from explainee.wording import counted

# "word_length" is a bias, "saliency:word_length" an interaction, and "word_length:condition" a bias's
# difference between the last condition and the first.
BY_CONDITION = "condition"


class BiasCurve(PowerCurve[Plan]):
    @staticmethod
    def simulate(plan: Plan, participants: int, rng: np.random.Generator) -> dict[str, float]:
        keys = list(plan.conditions) or [HEATMAP]
        try:
            frame = specify(
                simulate_study(plan, participants, rng),
                plan.analysis,
                neighbours=bool(set(NEIGHBOURS) & set(plan.covariates)),
                specification=replace(PAPER, conditions=plan.conditions, baseline=keys[0]),
            )
        except InputError:
            return {}
        verdicts = Verdicts(frame)
        column = "p_holm" if plan.holm else "p_value"
        found = {}
        for row in verdicts.table.to_dict("records"):
            if len(keys) == 1 or row["condition"] == keys[0]:
                found[row["covariate"]] = row[column]
        for row in verdicts.differences.to_dict("records"):
            if row["condition"] == keys[-1]:
                found[f"{row['covariate']}:{BY_CONDITION}"] = row[column]
        for row in verdicts.interactions.to_dict("records"):
            found[f"{row['covariate']}:{row['partner']}"] = row[column]
        return found

    @property
    def effects(self) -> list[str]:
        plan = self.plan
        effects = list(plan.covariates)
        if plan.analysis == "interactions":
            effects += [":".join(term.covariates) for term in plan.model.terms if len(term.covariates) == 2]
        if len(plan.conditions) > 1:
            effects += [f"{name}:{BY_CONDITION}" for name in plan.covariates]
        return effects

    def title(self, effect: str) -> str:
        scales, names = self.plan.factors, PLAIN_NAMES | {BY_CONDITION: "condition"}
        return " × ".join(
            names[name] + (f" (scaled by {scales[name]:g})" if scales.get(name, 1) != 1 else "")
            for name in effect.split(":")
        )

    def aim(self, effect: str) -> str | None:
        is_removed = any(self.plan.factors.get(name) == 0 for name in effect.split(":"))
        return None if is_removed else super().aim(effect)

    @property
    def criterion(self) -> str:
        adjusted = " after Holm's adjustment" if self.plan.holm else ", before Holm's adjustment"
        return f"the report's test has p < {self.plan.alpha:g}{adjusted}"

    def assumptions(self) -> list[str]:
        plan = self.plan
        notes = [
            f"A participant gives {counted(plan.trials, 'rating')} in all. The model gives the average "
            "reader, and readers differ from that as those of Schuff et al. (2022) did."
        ]
        if not plan.holm:
            notes.append("The report's headline needs Holm's adjustment, which takes more participants.")
        if len(plan.conditions) > 1:
            first, *_, last = plan.conditions.values()
            notes.append(
                f"A bias is tested in “{first}”. “× condition” is the power to find that it differs in "
                f"“{last}”, which is taken to leave {plan.bias_left:.0%} of it."
            )
        if not plan.words:
            notes.append("The sentences are made up to resemble the model's. Yours give a closer answer.")
        if factors := [PLAIN_NAMES[name] for name in CATEGORICAL if plan.factors.get(name)]:
            notes.append(
                f"Power is overstated for {' and '.join(factors)}: the model's estimate for each level "
                "is taken as true, its noise included."
            )
        if plan.model.simulated:
            notes.append("The model was itself fitted on simulated participants.")
        if 0 in plan.factors.values():
            notes.append("For an effect that is scaled by 0, the curve is the rate of false alarms.")
        return notes
