"""The forms that edit a condition, and that arrange or cross all of them."""

import json
from copy import deepcopy
from typing import Any, get_args

from django import forms
from django.templatetags.static import static
from django.utils.html import format_html

from editor import edits
from editor.base_form import DesignForm
from editor.edits import Json
from editor.fields import fields_of
from explainee.design import displays
from explainee.design.conditions import Condition, ItemSet
from explainee.errors import InputError
from explainee.files import Source
from studies.registry import task_of
from studies.services.items import free_key, offered_conditions, offered_explanations
from studies.task import Task

DISPLAYS: dict[str, type[displays.BaseDisplay]] = {
    "heatmap": displays.Heatmap,
    "bars": displays.Bars,
    "highlights": displays.Highlights,
    "reasons": displays.Reasons,
    "image": displays.Image,
    "overlay": displays.Overlay,
    "parts": displays.Arranged,
    "own": displays.OwnDisplay,
}
DISPLAY_LABELS = {
    "reasons": "Text or feature weights",
    "image": "Picture",
    "overlay": "Map over the picture",
    "own": "My own HTML file",
}
ABOUT_THE_MODEL = ("shows_prediction", "shows_confidence", "markdown", "asks_first", "advice", "wait_seconds")
FOR_ANY_TASK = ("least_seconds", "most_seconds", "bonus_percent")
MOST_ITEM_SETS = 12
"""A covariate with more values than this is a measurement, and names no sets."""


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
            for option, field in fields_of(kind, skip=["html"]).items():
                field.required = False
                # editor.js shows an option only beside the displays that have it.
                attributes = fields.setdefault(option, field).widget.attrs
                attributes["data-for-displays"] = f"{attributes.get('data-for-displays', '')} {name}".strip()
        if "own" in possible:
            fields["html_file"] = _display_file_field(display.get("html"))
        if any(preset.is_corrected for preset in task.template.presets):
            fields["corrected"] = forms.BooleanField(
                required=False, help_text="Only the plain red heatmap can be corrected."
            )
        if task.template.calibrates:
            fields["personal"] = forms.BooleanField(
                label="Corrected for each participant",
                required=False,
                help_text="The correction comes from each participant's own ratings in a calibration stage.",
            )
        self._offer_procedure(task)

    def _offer_procedure(self, task: Task) -> None:
        stages = self.study.stages
        self.own = [*(ABOUT_THE_MODEL if task.template.hides_the_model else ()), *FOR_ANY_TASK]
        if not any(getattr(stage, "first_questions", None) for stage in stages):
            self.own = [name for name in self.own if name != "asks_first"]
        if not stages.has_right_answers:
            self.own.remove("bonus_percent")
        self.fields |= fields_of(Condition, skip=set(Condition.model_fields) - set(self.own))
        for name in {"advice", "wait_seconds", "bonus_percent"} & set(self.own):
            self.fields[name].required = False
        sets = [each for values in item_sets_of(task).values() for each in values]
        sets += [each.item_set for each in self.study.conditions if each.item_set]
        if sets:
            choices = {"": "All items"} | {each.model_dump_json(): f"Those whose {each}" for each in sets}
            self.fields["item_set"] = forms.ChoiceField(
                choices=choices.items(),
                required=False,
                help_text="A covariate of the items can divide them into sets.",
            )
            chosen = self.condition["item_set"]
            self.initial["item_set"] = ItemSet(**chosen).model_dump_json() if chosen else ""

    def edit(self, design: Json) -> None:
        data = self.cleaned_data
        condition = self.condition | {
            name: data[name]
            for name in ("label", *self.own)
            if data[name] not in ("", None) or name in ("least_seconds", "most_seconds")
        }
        if "item_set" in data:
            condition["item_set"] = json.loads(data["item_set"] or "null")
        condition |= {"source": None, "display": None}
        if data["explanation"]:
            kind = DISPLAYS.get(data["display"], displays.Heatmap)
            options = {name: data[name] for name in fields_of(kind) if data.get(name) not in ("", None)}
            if kind is displays.OwnDisplay:
                options = {"html": self._own_html()}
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

    def _own_html(self) -> str:
        if not (file := self.cleaned_data["html_file"]):
            if html := (self.condition["display"] or {}).get("html"):
                return str(html)
            raise InputError("Choose the HTML file of your display.")
        source = Source(str(file.name), file.read())
        if source.suffix not in (".html", ".htm"):
            raise source.error("a display must be one HTML file, whose name ends in .html.")
        if len(html := source.text()) > displays.MAX_OWN_DISPLAY_CHARACTERS:
            raise source.error(
                f"a display can have at most {displays.MAX_OWN_DISPLAY_CHARACTERS:,} characters."
            )
        return html


def _display_file_field(html: str | None) -> forms.FileField:
    kept = f"Leave it empty to keep the present file of {len(html):,} characters. " if html else ""
    help_text = format_html(
        "{}It must hold all of its scripts and styles, because it can load nothing. Start from "
        '<a href="{}" download>'
        "what-if.html</a>, which works on the explanation “linear model” of the template estimation's "
        "samples.",
        kept,
        static("editor/what-if.html"),
    )
    widget = forms.FileInput({"accept": ".html,.htm", "data-for-displays": "own"})
    return forms.FileField(label="HTML file", required=False, widget=widget, help_text=help_text)


def item_sets_of(task: Task) -> dict[str, list[ItemSet]]:
    """Return the sets into which each covariate divides the task's items, by its name."""
    values: dict[str, dict[str | float, None]] = {}
    for covariates in task.covariates_by_stage.get(task.study.stages.main_task.items, {}).values():
        for name, value in covariates.items():
            values.setdefault(name, {})[value] = None
    return {
        name: [ItemSet(covariate=name, value=value) for value in own]
        for name, own in sorted(values.items())
        if 1 < len(own) <= MOST_ITEM_SETS
    }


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
    "advice": ("The way of giving advice", "at-once, on-request, after-a-wait, after-a-first-answer"),
    "most_seconds": ("The greatest time in seconds", "10, none"),
    "bonus_percent": ("The bonus in per cent of the study's", "100, 500"),
}
ITEM_SET = "item_set"
WAYS_TO_ADVISE = {
    "at-once": {"advice": "at once", "asks_first": False},
    "on-request": {"advice": "on request", "asks_first": False},
    "after-a-wait": {"advice": "after a wait", "asks_first": False},
    "after-a-first-answer": {"advice": "at once", "asks_first": True},
}
COLUMNS = {
    "confidence": "confidence_shown",
    "prediction": "prediction_shown",
    "key": "key_shown",
    "advice": "advice_given",
}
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
        required=False,
        max_length=200,
        help_text="Separate the levels with commas. If this is empty, the levels in brackets above are used.",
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
        self.item_sets = {f"{ITEM_SET} {name}": sets for name, sets in item_sets_of(task_of(study)).items()}
        offered: Any = self.fields["second_factor"]
        offered.choices = [
            *offered.choices,
            *(
                (
                    option,
                    f"Item sets by {sets[0].covariate} ({', '.join(each.value_in_words for each in sets)})",
                )
                for option, sets in self.item_sets.items()
            ),
        ]
        if self.second:
            del self.fields["second_factor"], self.fields["levels"]
            self.fields["uncross"] = forms.BooleanField(
                label=f"Drop the factor {self.second}", required=False, help_text="Its first level stays."
            )

    def edit(self, design: Json) -> None:
        data, second = self.cleaned_data, self.second
        if data.get("uncross"):
            keys = {each["key"]: each for each in design["conditions"]}
            design["conditions"], second = _uncrossed(design["conditions"], second), ""
            kept = {key: [each["key"]] * (each in design["conditions"]) for key, each in keys.items()}
            edits.follow_conditions(design, kept)
        elif option := data.get("second_factor"):
            copies = {each["key"]: self._copies(each, option) for each in design["conditions"]}
            design["conditions"] = [self.checked(Condition, each) for own in copies.values() for each in own]
            edits.follow_conditions(
                design, {key: [each["key"] for each in own] for key, own in copies.items()}
            )
            second = ITEM_SET if option in self.item_sets else COLUMNS.get(option, option)
        arrangement = data["who_sees_what"]
        if arrangement in ("first", "second") and not second:
            raise InputError("A mixed design needs two factors. Choose a second factor, or another design.")
        first = next((name for name in design["conditions"][0]["levels"] if name != second), "")
        design["within_subjects"] = arrangement != "between"
        design["between_factor"] = {"first": first, "second": second}.get(arrangement, "")

    def _copies(self, condition: Json, option: str) -> list[Json]:
        """Return a copy of the condition for each level of the second factor."""
        if option not in self.item_sets:
            levels = (
                (self.cleaned_data["levels"] or SECOND_FACTORS[option][1])
                .replace(",", " ")
                .casefold()
                .split()
            )
            if len(set(levels)) < max(2, len(levels)):
                raise InputError("A factor needs two or more different levels.")
            return [_at_level(condition, option, level) for level in levels]
        copies: list[Json] = []
        for each in self.item_sets[option]:
            level = each.value_in_words
            own = {
                "key": free_key(f"{condition['key'][:22]}-{level}", (copy["key"] for copy in copies)),
                "label": f"{condition['label'][:60]}, {level}"[:100],
                "levels": {FIRST_FACTOR: condition["label"], ITEM_SET: level},
            }
            copies.append(condition | own | {"item_set": each.model_dump()})
        return copies


def _at_level(original: Json, option: str, level: str) -> Json:
    condition = deepcopy(original)
    condition["key"] = f"{original['key'][: min(26, max(1, 39 - len(level)))].rstrip('_-')}-{level}"
    condition["label"] = f"{original['label'][:60]}, {option.replace('_', ' ')} {level}"
    condition["levels"] = {FIRST_FACTOR: original["label"], COLUMNS.get(option, option): level}
    value: object = level
    if option == "advice":
        if level not in WAYS_TO_ADVISE:
            raise InputError(f"The levels of this factor are {', '.join(WAYS_TO_ADVISE)}.")
        return condition | WAYS_TO_ADVISE[level]
    if option in ("most_seconds", "bonus_percent"):
        return condition | {option: int(level) if level.isdecimal() else None if level == "none" else level}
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
