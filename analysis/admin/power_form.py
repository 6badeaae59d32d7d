from typing import Any

from django import forms
from django.contrib.auth.models import User

from analysis.services import power
from analysis.services.reports import finished_fits, fit_name
from explainee.correction import PerceptionModel, shipped_model
from explainee.errors import InputError
from explainee.files import Source
from explainee.perception.columns import PLAIN_NAMES
from explainee.perception.power import plan as power_plan
from paradigms.word_rating.paradigm import WordRating
from studies.admin.uploads import SourceField
from studies.models import Study, visible_to
from studies.models.corpus import LANGUAGES

SETTINGS = ("participants", "analysis", "alpha", "holm", "replicates", "cost", "seed")
SCALES = {"all": "All biases"} | {name: PLAIN_NAMES[name] for name in power_plan.SCALABLE}


class PowerForm(forms.Form):
    title = forms.CharField(max_length=200, initial="Power plan")
    readers = forms.ChoiceField(
        label="Readers behave as in", help_text="A shipped model, or your pilot's fit."
    )
    file = SourceField(
        label="Or as in a model file", required=False, help_text="The model.json of any analysis."
    )
    study = forms.ModelChoiceField(
        Study.objects.none(),
        label="Sentences",
        required=False,
        empty_label="Made up to resemble the model's",
        help_text="Choose the study that you are planning, to simulate its own sentences and scores.",
    )
    participants = forms.RegexField(
        r"^[0-9]{1,6}([, ]+[0-9]{1,6})*$",
        initial=", ".join(map(str, power_plan.PARTICIPANTS)),
        help_text="The sizes to try, with commas between them.",
        error_messages={"invalid": "Enter whole numbers with commas between them."},
    )
    trials = forms.IntegerField(
        label="Ratings by each",
        required=False,
        help_text=f"By default, what the study shows in one display; without a study, {power_plan.TRIALS}.",
    )
    cost = forms.FloatField(
        label="Cost of one participant",
        required=False,
        help_text=f"With fees, in any currency. By default, {power_plan.HOURLY_COST:g} an hour.",
    )
    excluded = forms.FloatField(
        label="Excluded (%)", initial=0, min_value=0, max_value=90, help_text="They are paid, and replaced."
    )
    analysis = forms.ChoiceField(
        choices=[("main", "Main effects"), ("interactions", "With interactions (slow)")]
    )
    alpha = forms.FloatField(label="Significance level", initial=0.05)
    holm = forms.BooleanField(label="Holm-adjusted p-values", required=False)
    replicates = forms.IntegerField(
        initial=power_plan.REPLICATES, help_text="Simulated studies of each size."
    )
    seed = forms.IntegerField(initial=0)

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: Any = self.fields
        self.fits = finished_fits(user).defer("result")
        self.sources = {code: f"the shipped {name} model" for code, name in LANGUAGES.items()}
        self.sources |= {str(fit.pk): fit_name(fit) for fit in self.fits}
        fields["readers"].choices = self.sources.items()
        fields["study"].queryset = visible_to(user, Study).filter(kind=WordRating.name)
        for name, label in SCALES.items():
            fields[f"scale_{name}"] = forms.FloatField(
                label=label, required=False, min_value=-10, max_value=10
            )
        fields["scale_all"].initial = 1

    def groups(self) -> tuple[list[forms.BoundField], list[forms.BoundField]]:
        """The design's fields, and those that scale the effects."""
        scales = [self[f"scale_{name}"] for name in SCALES]
        return [field for field in self if field not in scales], scales

    def clean_participants(self) -> list[int]:
        return [int(size) for size in self.cleaned_data["participants"].replace(",", " ").split()]

    def plan(self) -> tuple[power_plan.Plan, str]:
        """The plan, and a sentence on what it rests on. Raises InputError."""
        data = self.cleaned_data
        model, study, words, trials = self._model(), data["study"], [], power_plan.TRIALS
        if study:
            if not (words := power.study_words(study)):
                raise InputError("This study has no sentences yet.")
            model.require_recipe(WordRating(study).settings.covariate_recipe)
            trials = len(words) // len(study.orders[0])
        plan = power_plan.make_plan(
            model,
            words=words,
            trials=trials if data["trials"] is None else data["trials"],
            excluded=data["excluded"] / 100,
            scales={name: data[f"scale_{name}"] for name in SCALES if data[f"scale_{name}"] is not None},
            **{name: data[name] for name in SETTINGS},
        )
        source = data["file"].name if data["file"] else self.sources[data["readers"]]
        return plan, f"Readers behave as in {source}." + (
            f" The sentences are those of {study}." if study else ""
        )

    def _model(self) -> PerceptionModel:
        readers, file = self.cleaned_data["readers"], self.cleaned_data["file"]
        if not file and readers in LANGUAGES:
            return shipped_model(readers)
        return PerceptionModel.load(
            file or Source("model.json", self.fits.get(pk=readers).read("model.json"))
        )
