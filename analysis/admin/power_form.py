from typing import Any

from django import forms
from django.contrib.auth.models import User

from analysis.admin.power_fields import PlanForm
from analysis.services.power_plans import bias_plan
from analysis.services.reports import finished_fits, fit_name
from explainee.correction import PerceptionModel, shipped_model
from explainee.errors import InputError
from explainee.files import Source
from explainee.perception.columns import PLAIN_NAMES
from explainee.perception.power.plan import SCALABLE, TRIALS, Plan, make_plan
from explainee.power.plan import PlanError
from paradigms.word_rating.biases import Biases
from studies.admin.uploads import SourceField
from studies.models import Study, visible_to
from studies.models.corpus import LANGUAGES

SETTINGS = ("trials", "analysis", "holm", "bias_left")
SCALES = {"all": "All biases"} | {name: PLAIN_NAMES[name] for name in SCALABLE}


class PowerForm(PlanForm):
    title = forms.CharField(max_length=200, initial="Power plan")
    readers = forms.ChoiceField(
        label="Readers behave as in", help_text="A shipped model, or your pilot's fit."
    )
    file = SourceField(
        label="Or as in a model file", required=False, help_text="The model.json of any analysis."
    )
    study = forms.ModelChoiceField(
        Study.objects.none(),
        label="Study",
        required=False,
        empty_label="One display, with made-up sentences",
        help_text="Choose the one that you are planning, to simulate its sentences, scores and conditions.",
    )
    trials = forms.IntegerField(
        label="Ratings by each",
        required=False,
        help_text=f"In all conditions together. By default, the study's; without a study, {TRIALS}.",
    )
    analysis = forms.ChoiceField(choices=[("main", "Main effects"), ("interactions", "With interactions")])
    holm = forms.BooleanField(
        label="Holm-adjusted p-values",
        required=False,
        initial=True,
        help_text="Counts a bias as found only if it is significant after Holm's adjustment, as the "
        "report's headline does.",
    )
    bias_left = forms.FloatField(
        label="Left in the last condition",
        required=False,
        help_text="For a study of several conditions: a further factor on every bias. By default, 0.",
    )

    field_order = [
        "title",
        "readers",
        "file",
        "study",
        "participants",
        "trials",
        "cost",
        "excluded",
        "analysis",
        "alpha",
        "holm",
    ]

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: Any = self.fields
        self.fits = finished_fits(user).defer("result")
        self.sources = {code: f"the shipped {name} model" for code, name in LANGUAGES.items()}
        self.sources |= {str(fit.pk): fit_name(fit) for fit in self.fits}
        fields["readers"].choices = self.sources.items()
        fields["study"].queryset = visible_to(user, Study).filter(kind=Biases.kind)
        for name, label in SCALES.items():
            fields[f"scale_{name}"] = forms.FloatField(
                label=label, required=False, min_value=-10, max_value=10
            )
        fields["scale_all"].initial = 1

    def groups(self) -> tuple[list[forms.BoundField], list[forms.BoundField]]:
        """The design's fields, and those that scale the effects."""
        scales = [self[f"scale_{name}"] for name in SCALES] + [self["bias_left"]]
        return [field for field in self if field not in scales], scales

    def plan(self) -> tuple[Plan, str]:
        """The plan, and a sentence on what it rests on. Raises InputError."""
        data, model = self.cleaned_data, self._model()
        scales = {name: data[f"scale_{name}"] for name in SCALES if data[f"scale_{name}"] is not None}
        if absent := [name for name in scales if name not in ("all", *model.covariates)]:
            raise PlanError(f"scale_{absent[0]}", "The model has no such effect to scale. Leave this empty.")
        settings = self.shared_settings() | {name: data[name] for name in SETTINGS if data[name] is not None}
        source = data["file"].name if data["file"] else self.sources[data["readers"]]
        basis = f"Readers behave as in {source}."
        if study := data["study"]:
            plan = bias_plan(study, model, scales=scales, **settings)
            return plan, f"{basis} The sentences and conditions are those of {study}."
        return make_plan(model, scales=scales, **settings), basis

    def show_error(self, error: InputError) -> None:
        if isinstance(error, PlanError) and error.setting == "model":
            error = PlanError("file" if self.cleaned_data["file"] else "readers", error.reason)
        super().show_error(error)

    def _model(self) -> PerceptionModel:
        readers, file = self.cleaned_data["readers"], self.cleaned_data["file"]
        if not file and readers in LANGUAGES:
            return shipped_model(readers, "paper")
        source = file or Source("model.json", self.fits.get(pk=readers).read("model.json"))
        try:
            return PerceptionModel.load(source)
        except InputError as error:
            raise PlanError("model", str(error)) from None
