"""The forms that edit a condition, and that arrange or cross all of them."""

from copy import deepcopy
from typing import Any, get_args

from django import forms

from editor import edits
from editor.base_form import DesignForm
from editor.edits import Json
from editor.fields import fields_of
from explainee.design import displays
from explainee.design.conditions import Condition
from explainee.errors import InputError
from studies.registry import task_of
from studies.services.items import free_key, offered_conditions, offered_explanations

DISPLAYS: dict[str, type[displays.BaseDisplay]] = {
    "heatmap": displays.Heatmap,
    "bars": displays.Bars,
    "highlights": displays.Highlights,
    "reasons": displays.Reasons,
    "image": displays.Image,
    "overlay": displays.Overlay,
    "parts": displays.Arranged,
}
DISPLAY_LABELS = {"reasons": "Text or feature weights", "image": "Picture", "overlay": "Map over the picture"}


class ConditionForm(DesignForm):
    label = forms.CharField(max_length=100, help_text="For your reports. Participants never see it.")
    explanation = forms.ChoiceField(required=False)
    display = forms.ChoiceField(required=False)

    def set_up(self) -> None:
        self.index = self.number("index")
        self.heading = "New condition" if self.index is None else "Condition"
        task = task_of(self.study)
        if self.index is None:
            offered = offered_conditions(task) or self.study.conditions
            self.condition: Json = offered[-1].model_dump(mode="json") | {"label": ""}
        else:
            self.condition = edits.at(self.design["conditions"], self.index)
        source, display = self.condition["source"] or {}, self.condition["display"] or {}
        self.initial = self.condition | display | source | {"display": display.get("type")}
        self.preview_condition = self.condition["key"]

        fields: dict[str, Any] = self.fields
        names = dict.fromkeys([*offered_explanations(task), *filter(None, [source.get("explanation")])])
        fields["explanation"].choices = [("", "None")] if None in task.template.displays else []
        fields["explanation"].choices += [(name, name) for name in names]
        possible = {name: kind for name, kind in DISPLAYS.items() if kind in task.template.displays}
        fields["display"].choices = [(name, DISPLAY_LABELS.get(name, name.capitalize())) for name in possible]
        fields["display"].widget.attrs["data-needs"] = "explanation"
        for name, kind in possible.items():
            for option, field in fields_of(kind).items():
                field.required = False
                # editor.js shows an option only beside the displays that have it.
                attributes = fields.setdefault(option, field).widget.attrs
                attributes["data-for-displays"] = f"{attributes.get('data-for-displays', '')} {name}".strip()
        if task.template.hides_the_model:
            fields |= fields_of(Condition, skip=("key", "label", "source", "display", "levels"))
        if any(preset.is_corrected for preset in task.template.presets):
            fields["corrected"] = forms.BooleanField(
                required=False, help_text="Only the plain red heatmap can be."
            )
        if task.template.calibrates:
            fields["personal"] = forms.BooleanField(
                label="Corrected for each participant",
                required=False,
                help_text="From their own ratings in a calibration stage.",
            )

    def edit(self, design: Json) -> None:
        data = self.cleaned_data
        condition = self.condition | {
            name: data[name]
            for name in ("label", "shows_prediction", "shows_confidence", "markdown")
            if name in data
        }
        condition |= {"source": None, "display": None}
        if data["explanation"]:
            kind = DISPLAYS.get(data["display"], displays.Heatmap)
            options = {name: data[name] for name in fields_of(kind) if data.get(name) not in ("", None)}
            condition["display"] = self.checked(kind, options)
            condition["source"] = {
                "explanation": data["explanation"],
                "corrected": data.get("corrected") or data.get("personal", False),
                "personal": data.get("personal", False),
            }
        if self.index is None:
            condition["key"] = free_key(
                data["label"], (each["key"] for each in design["conditions"]), "condition"
            )
            design["conditions"].append(self.checked(Condition, condition))
        else:
            design["conditions"][self.index] = self.checked(Condition, condition)
        self.preview_condition = condition["key"]


# What a second factor can vary: its label and its usual levels.
SECOND_FACTORS: dict[str, tuple[str, str]] = {
    "confidence": ("The model's confidence", "hidden, shown"),
    "prediction": ("The prediction", "hidden, shown"),
    "display": ("Display", "heatmap, bars, highlights"),
    "sign": ("Signs", "hidden, shown"),
    "palette": ("Palette", ", ".join(get_args(displays.Palette))),
    "scale": ("Colour scale", "score, rank"),
    "key": ("Colour key", "hidden, shown"),
    "top_k": ("Top k", "3, 10, all"),
    "font_size": ("Font size", "14, 24"),
    "opacity": ("A map's opacity in per cent", "40, 80"),
    "top_share": ("A map's top share in per cent", "10, 30, all"),
}
COLUMNS = {"confidence": "confidence_shown", "prediction": "prediction_shown", "key": "key_shown"}
SWITCHES = {
    "confidence": "shows_confidence",
    "prediction": "shows_prediction",
    "sign": "signed",
    "key": "key",
}
FIRST_FACTOR = "explanation"


class ArrangementForm(DesignForm):
    heading = "Arrange the conditions"
    second_factor = forms.ChoiceField(
        label="Cross with",
        required=False,
        choices=[
            ("", "No second factor"),
            *((name, f"{label} ({levels})") for name, (label, levels) in SECOND_FACTORS.items()),
        ],
        help_text="The present conditions become the first factor, and each gets a copy for every level.",
    )
    levels = forms.CharField(
        required=False, max_length=200, help_text="With commas between. Empty takes those in brackets."
    )
    who_sees_what = forms.ChoiceField(
        widget=forms.RadioSelect,
        choices={
            "within": "Within subjects: everyone meets every condition",
            "between": "Between subjects: each participant meets one",
            "first": "Mixed: one level of the first factor, and all of the second",
            "second": "Mixed: all levels of the first factor, and one of the second",
        }.items(),
    )

    def set_up(self) -> None:
        study = self.study
        self.second = next((name for name in study.factors if name != FIRST_FACTOR), "")
        arrangement = "within" if study.within_subjects else "between"
        if study.within_subjects and study.between_factor:
            arrangement = "second" if study.between_factor == self.second else "first"
        self.initial = {"who_sees_what": arrangement}
        self.preview_stage = edits.main_task(self.design)
        if self.second:
            del self.fields["second_factor"], self.fields["levels"]
            self.fields["uncross"] = forms.BooleanField(
                label=f"Drop the factor {self.second}", required=False, help_text="Its first level stays."
            )

    def edit(self, design: Json) -> None:
        data, second = self.cleaned_data, self.second
        if data.get("uncross"):
            design["conditions"], second = _uncrossed(design["conditions"], second), ""
        elif option := data.get("second_factor"):
            levels = (data["levels"] or SECOND_FACTORS[option][1]).replace(",", " ").casefold().split()
            if len(set(levels)) < max(2, len(levels)):
                raise InputError("A factor needs two or more different levels.")
            second = COLUMNS.get(option, option)
            design["conditions"] = [
                self.checked(Condition, _at_level(condition, option, level))
                for condition in design["conditions"]
                for level in levels
            ]
        arrangement = data["who_sees_what"]
        if arrangement in ("first", "second") and not second:
            raise InputError("A mixed design needs two factors.")
        first = next((name for name in design["conditions"][0]["levels"] if name != second), "")
        design["within_subjects"] = arrangement != "between"
        design["between_factor"] = {"first": first, "second": second}.get(arrangement, "")


def _at_level(original: Json, option: str, level: str) -> Json:
    condition = deepcopy(original)
    condition["key"] = f"{original['key'][:26].rstrip('_-')}-{level}"
    condition["label"] = f"{original['label'][:60]}, {option.replace('_', ' ')} {level}"
    condition["levels"] = {FIRST_FACTOR: original["label"], COLUMNS.get(option, option): level}
    value: object = level
    if option in SWITCHES:
        if level not in ("hidden", "shown"):
            raise InputError("The levels of this factor are hidden and shown.")
        option, value = SWITCHES[option], level == "shown"
    elif option in ("top_k", "font_size"):
        value = int(level) if level.isdecimal() else None if level == "all" else level
    elif option in ("opacity", "top_share"):
        value = int(level) / 100 if level.isdecimal() else None if level == "all" else level
    display = condition["display"] or {}
    if option == "display":
        # Only token scores can be drawn in several ways.
        if "palette" in display and "top_k" in display:
            others = set(display) - set(DISPLAYS.get(level, displays.Heatmap).model_fields)
            condition["display"] = {name: display[name] for name in display if name not in others} | {
                "type": level
            }
    elif option in ("shows_confidence", "shows_prediction"):
        condition[option] = value
    elif option in display:
        display[option] = value
    return condition


def _uncrossed(conditions: list[Json], factor: str) -> list[Json]:
    level = conditions[0]["levels"][factor]
    kept = [condition for condition in conditions if condition["levels"][factor] == level]
    for condition in kept:
        others = [value for name, value in condition["levels"].items() if name != factor]
        condition |= {"key": condition["key"].removesuffix(f"-{level}"), "levels": {}}
        condition["label"] = others[0][:100] if others else condition["label"]
    return kept
