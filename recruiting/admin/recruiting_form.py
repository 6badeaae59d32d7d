"""The settings of a study's recruiter, which differ by route."""

import re
from decimal import Decimal
from typing import Any
from urllib.parse import parse_qs, urlsplit

from django import forms
from django.contrib.auth.models import User
from django.core.validators import URLValidator

from explainee.design.numerals import readings
from recruiting.recruiters.routes import recruitment_of
from recruiting.services.bonuses import LARGEST_BONUS
from recruiting.services.prices import screens_people
from studies.forms import GuardedModelForm
from studies.models import Recruitment, Study, visible_to
from studies.money import to_major, to_minor

Route = Recruitment.Route
PAY = ["currency", "reward", "screen_out_reward", "right_answer_bonus", "minutes", "pilot", "approval"]
PLATFORM = ["description", *PAY, "top_up_budget", "countries", "min_approval_rate", "min_approved_tasks"]
FIELDS: dict[str, list[str]] = {
    Route.LINK: ["id_parameter", "completion_url", "early_exit_url", *PAY],
    Route.SONA: ["completion_url"],
    Route.PROLIFIC_LINK: ["completion_url", "early_exit_url", *PAY],
    Route.PROLIFIC: [*PLATFORM, "languages", "min_age", "max_age", "desktop_only"],
    Route.MTURK: [name for name in PLATFORM if name != "currency"],
}
OPEN_AFTER_LAUNCH = {"seen", "top_up_budget", "approval", "completion_url", "early_exit_url"}
HIDDEN_PILOT = "A study that is not shared with you"
HELP_BY_ROUTE: dict[tuple[str, str], str] = {
    (
        Route.SONA,
        "completion_url",
    ): "Paste SONA's client-side completion URL, which ends in survey_code=XXXX.",
    (
        Route.PROLIFIC_LINK,
        "completion_url",
    ): "Paste Prolific's redirect URL, which ends in cc= and your code.",
    (Route.PROLIFIC_LINK, "early_exit_url"): "The URL of a second code, one that asks for a return.",
    (
        Route.PROLIFIC,
        "countries",
    ): "As Prolific names them, with commas: United Kingdom, Germany. Empty admits all.",
    (Route.MTURK, "countries"): "ISO codes, with commas: US, GB, US-NY. Empty admits all.",
    (Route.MTURK, "reward"): "In US dollars, for each participant, without fees.",
}


class MoneyField(forms.DecimalField):
    """An amount that is typed as 1.50 or 1,50, and kept as 150."""

    # A browser's number box drops a decimal comma in silence, which would make 1,50 a hundred times as much.
    widget = forms.TextInput({"inputmode": "decimal", "size": 10})

    def __init__(self, *, most: int, **options: Any) -> None:
        super().__init__(min_value=Decimal(0), max_value=Decimal(to_major(most)), decimal_places=2, **options)

    def prepare_value(self, value: Any) -> Any:
        return to_major(value) if isinstance(value, int) else value

    def to_python(self, value: Any) -> Any:
        if value in self.empty_values:
            return None
        if len(amounts := readings(str(value))) != 1:
            raise forms.ValidationError(
                "Enter an amount such as 1.50 or 1500, with no more than 2 decimal places."
            )
        return Decimal(str(amounts[0]))

    def clean(self, value: Any) -> int:
        return to_minor(super().clean(self.prepare_value(value)) or 0)

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(Decimal(to_major(initial or 0)), data)


class ListField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        entries = super().clean(self.prepare_value(value)).split(",")
        return list(dict.fromkeys(filter(None, map(str.strip, entries))))


class RecruitingForm(GuardedModelForm):
    reward = MoneyField(most=100_000, help_text="For each participant, without fees.")
    screen_out_reward = MoneyField(
        most=LARGEST_BONUS,
        required=False,
        label="Pay for a screen-out",
        help_text="For whoever fails the colour screen or a comprehension check. On Prolific it is at "
        "least a minute's pay, which Prolific pays out. Elsewhere you confirm these under Pay.",
    )
    right_answer_bonus = MoneyField(
        most=LARGEST_BONUS,
        required=False,
        label="Bonus for each right answer",
        help_text="Participants are told of it with the instructions. You confirm the total under Pay.",
    )
    top_up_budget = MoneyField(
        most=10_000_000,
        label="Budget for replacements",
        help_text="With fees. It buys another place whenever someone who was paid for one is excluded, and "
        "more paid screen-outs when those run out.",
    )
    countries = ListField(required=False, max_length=2000)
    languages = ListField(
        required=False, max_length=2000, label="Fluent in", help_text="For example: English, German."
    )

    class Meta:
        model = Recruitment
        fields = sorted({name for names in FIELDS.values() for name in names})
        labels = {
            "completion_url": "Completion address",
            "early_exit_url": "Address for those who leave early",
            "minutes": "Estimated minutes",
            "approval": "Approve without review",
            "min_approval_rate": "Minimum approval rate (%)",
            "min_approved_tasks": "Minimum approved tasks",
            "min_age": "Minimum age",
            "max_age": "Maximum age",
        }
        help_texts = {
            "id_parameter": "The part of the link that names the participant, as in ?id=123. People may "
            "also come without an id.",
            "completion_url": "Optional. Where finishers go next. {id} and {code} are filled in.",
            "early_exit_url": "Optional. For whoever declines, is screened out or finds the study full.",
            "description": "What people read on the platform before they accept.",
            "pilot": "An earlier run of this study. Its median time gives the hourly pay that you see "
            "before the launch.",
            "approval": "Who is paid without your review. Whether their data are used is decided separately.",
        }
        widgets = {"description": forms.Textarea({"rows": 4})}

    def __init__(self, data: Any, *, instance: Recruitment, study: Study, user: User) -> None:
        super().__init__(data, instance=instance)
        self.route = instance.route
        self.study = study
        self.fields = {name: self.fields[name] for name in [*FIELDS[self.route], "seen"]}
        if not screens_people(study) or self.route == Route.MTURK:
            self.fields.pop("screen_out_reward", None)
        if not study.stages.has_right_answers:
            self.fields.pop("right_answer_bonus", None)
        if (question := study.stages.quantity_question) and (bonus := self.fields.get("right_answer_bonus")):
            bonus.label = "Bonus for each exact answer"
            rule = question.bonus_rule.replace("fell", "falls")
            bonus.help_text = f"Each final answer earns up to this, {rule}. {bonus.help_text}"
        for name, field in self.fields.items():
            field.help_text = HELP_BY_ROUTE.get((self.route, name), field.help_text)
            field.disabled = not study.is_draft and name not in OPEN_AFTER_LAUNCH
        if isinstance(pilot := self.fields.get("pilot"), forms.ModelChoiceField):
            launched = visible_to(user, Study).filter(simulated=False).exclude(state=Study.State.DRAFT)
            is_hidden = not launched.filter(pk=instance.pilot_id or 0).exists()
            pilot.label_from_instance = lambda obj: (  # type: ignore[method-assign]
                HIDDEN_PILOT if is_hidden and obj.pk == instance.pilot_id else str(obj)
            )
            pilot.empty_label = "None"
            pilot.queryset = launched | Study.objects.filter(pk=instance.pilot_id or 0)
        if "description" in self.fields:
            self.fields["description"].required = True
        if self.route in (Route.SONA, Route.PROLIFIC_LINK):
            self.fields["completion_url"].required = True
        if "top_up_budget" in self.fields and not study.is_draft:
            self.fields["confirmed"] = forms.BooleanField(
                required=False, label="I confirm a higher budget", help_text="Needed only if you raise it."
            )
            self.order_fields(
                [*FIELDS[self.route][: FIELDS[self.route].index("top_up_budget") + 1], "confirmed"]
            )

    def also_watched(self) -> dict[str, object]:
        return {
            "the way of recruiting": recruitment_of(self.study).route,
            "the study's state (now launched)": self.study.is_draft,
        }

    def clean_reward(self) -> int:
        if not self.cleaned_data["reward"] and self.route in (Route.PROLIFIC, Route.MTURK):
            raise forms.ValidationError(
                "The platform needs a reward. Enter the amount that each participant is paid."
            )
        return self.cleaned_data["reward"]

    def clean_early_exit_url(self) -> str:
        return _web_address(self.cleaned_data["early_exit_url"])

    def clean_completion_url(self) -> str:
        address = _web_address(self.cleaned_data["completion_url"])
        if self.route == Route.SONA:
            address, found = re.subn(r"([?&]survey_code=)[^&]*", r"\1{id}", address)
            if not found:
                raise forms.ValidationError(
                    "This has no survey_code, so SONA would not know whom to credit. Paste the whole "
                    "address from SONA."
                )
        if self.route == Route.PROLIFIC_LINK and "cc" not in parse_qs(urlsplit(address).query):
            raise forms.ValidationError(
                "This has no cc=, so Prolific would get no completion code. Paste the whole address from "
                "Prolific."
            )
        return address

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if (values.get("min_age") or 0) > (values.get("max_age") or 120):
            self.add_error("max_age", "This is below the minimum age. Raise it, or lower the minimum.")
        if values.get("confirmed") is False and values.get("top_up_budget", 0) > self.instance.top_up_budget:
            self.add_error("confirmed", "A higher budget may be spent at once. Please confirm it.")
        return values


def _web_address(address: str) -> str:
    if address:
        # With a stand-in that no host name may hold, so that an id from a link cannot choose the site.
        URLValidator(["http", "https"])(address.replace("{id}", "~").replace("{code}", "~"))
    return address
