"""The form that edits the analysis plan."""

from itertools import combinations
from typing import Any

from django import forms

from annotation.services.preregistration import NEEDS_A_PLAN
from editor import edits
from editor.base_form import CHOSEN, DesignForm
from editor.edits import Json
from explainee.design.plan import MAX_STATEMENT_CHARACTERS
from explainee.errors import InputError
from explainee.wording import capitalised
from studies.registry import task_of
from studies.services import plans
from studies.specification import baseline_of


class PlanForm(DesignForm):
    heading = "Analysis plan"
    intro = (
        "It is frozen at launch, and stands in the ethics pack. The report opens with these comparisons, and "
        "marks all else as exploratory. The fewer comparisons you plan, the more power each has."
    )
    outcome = forms.ChoiceField(label="Primary outcome", required=False, widget=forms.RadioSelect)
    comparisons = forms.ChoiceField(
        widget=forms.RadioSelect, help_text="Unless you choose pairs, the plan follows changes of conditions."
    )
    pairs = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    smallest_effect = forms.FloatField(
        label="Smallest effect of interest",
        required=False,
        help_text="If you give one, the report can also show that a difference is too small to matter. "
        "Give it on "
        "the outcome's scale, such as 0.05 for five points of accuracy.",
    )

    def set_up(self) -> None:
        study, task = self.study, task_of(self.study)
        self.preview_stage = edits.main_task(self.design)
        labels, baseline = study.condition_labels, baseline_of(study)
        rules = {"all": "Every pair of conditions", CHOSEN: "The pairs that I choose"}
        if baseline:
            rules = {"baseline": f"Each condition against “{labels[baseline]}”"} | rules
        if len(study.factors) == 2:
            rules["interaction"] = "The interaction of “{}” and “{}”".format(*study.factors)
        fields: dict[str, Any] = self.fields
        outcomes = {name: capitalised(phrase) for name, phrase in plans.plan_outcomes(task).items()}
        fields["outcome"].choices = [*outcomes.items(), ("", "None: launch without a plan")]
        fields["comparisons"].choices = rules.items()
        fields["pairs"].choices = [
            (f"{a} {b}", f"“{labels[b]}” against “{labels[a]}”") for a, b in combinations(labels, 2)
        ]

        self.initial = {"outcome": "", "comparisons": next(iter(rules))}
        if study.plan and (planned := plans.analysis_plan(task)):
            rule = CHOSEN if study.plan.chosen_pairs else study.plan.comparisons
            self.initial = {
                "outcome": planned.outcome,
                "comparisons": rule if rule in rules else "all",
                "pairs": [f"{a} {b}" for a, b in combinations(labels, 2) if planned.compares(a, b)],
                "smallest_effect": study.plan.smallest_effect,
            }

    def edit(self, design: Json) -> None:
        data = self.cleaned_data
        comparisons = data["comparisons"]
        if data["outcome"] and comparisons == CHOSEN:
            comparisons = [pair.split() for pair in data["pairs"]]
            if not comparisons:
                raise InputError("Pairs: Tick at least one.")
        plan = {
            "outcome": data["outcome"],
            "comparisons": comparisons,
            "smallest_effect": data["smallest_effect"],
        }
        earlier = design["plan"] or {}
        if earlier.get("registration") and not data["outcome"]:
            raise InputError("A preregistered study needs a plan. Remove the registration's id first.")
        design["plan"] = earlier | plan if data["outcome"] else None


class PreregistrationForm(DesignForm):
    """The parts of the plan that only the researcher can say."""

    def set_up(self) -> None:
        self.fields |= {
            "hypotheses": forms.CharField(
                required=False,
                max_length=MAX_STATEMENT_CHARACTERS,
                widget=forms.Textarea({"rows": 4}),
                help_text="What you expect to find, and in which direction.",
            ),
            "sample_size_reason": forms.CharField(
                label="Reason for the sample size",
                required=False,
                max_length=MAX_STATEMENT_CHARACTERS,
                widget=forms.Textarea({"rows": 3}),
                help_text="The Power tab works out how many participants a difference needs.",
            ),
            "registration": forms.CharField(
                label="Registration's id",
                required=False,
                max_length=300,
                help_text="Enter it as soon as you have submitted the answers below, and before the launch. "
                "The design at that moment counts as registered, and the report lists what changes later.",
            ),
        }
        self.initial = dict(self.design["plan"] or {})

    def edit(self, design: Json) -> None:
        if design["plan"] is None:
            raise InputError(NEEDS_A_PLAN)
        design["plan"] |= self.cleaned_data
