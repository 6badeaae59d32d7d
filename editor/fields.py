"""Form fields that follow from the types of a design's parts, so that every option can be edited."""

from collections.abc import Collection
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from django import forms
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from explainee.design.limits import AtMost

Json = dict[str, Any]


class LinesField(forms.CharField):
    """A list of texts, one a line."""

    widget = forms.Textarea({"rows": 4, "dir": "auto"})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        lines = super().clean(self.prepare_value(value)).splitlines()
        return [line.strip() for line in lines if line.strip()]


def fields_of(part: type[BaseModel], skip: Collection[str] = ()) -> dict[str, forms.Field]:
    """For its plain values. The part itself checks them, once they are put together."""
    return {
        name: _field(name, info) for name, info in part.model_fields.items() if name not in ("type", *skip)
    }


def _field(name: str, info: FieldInfo) -> forms.Field:
    kinds = (
        get_args(info.annotation) if get_origin(info.annotation) in (Union, UnionType) else (info.annotation,)
    )
    kind: Any = get_args(kinds[0])[0] if get_origin(kinds[0]) is Annotated else kinds[0]
    may_be_none = NoneType in kinds
    options: Json = {
        "label": info.title or name.replace("_", " ").capitalize(),
        "help_text": info.description or "",
        "initial": None if info.is_required() else info.default,
    }
    if kind is bool:
        return forms.BooleanField(required=False, **options)
    if kind in (int, float):
        return (forms.IntegerField if kind is int else forms.FloatField)(required=not may_be_none, **options)
    if get_origin(kind) is list:
        return LinesField(required=False, **options)
    options["empty_value"] = None if may_be_none else ""
    if get_origin(kind) is Literal:
        choices = [("", "Nothing")] if may_be_none else []
        choices += [(value, value) for value in get_args(kind)]
        return forms.TypedChoiceField(choices=choices, required=not may_be_none, **options)
    is_markdown = options["help_text"].startswith("Markdown")
    widget = forms.Textarea({"rows": 12, "dir": "auto"}) if is_markdown else forms.TextInput({"dir": "auto"})
    longest = next((limit.characters for limit in info.metadata if isinstance(limit, AtMost)), None)
    return forms.CharField(required=name == "text", widget=widget, max_length=longest, **options)
