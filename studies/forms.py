"""The bases of the forms that edit something stored."""

import hashlib
import json
from functools import cached_property
from typing import Any

from django import forms
from django.contrib.auth.models import User

from explainee.errors import InputError
from explainee.files import Source
from studies.models import PendingItems, Study


class SeenField(forms.JSONField):
    widget = forms.HiddenInput

    def has_changed(self, initial: Any, data: Any) -> bool:
        return False


class GuardedForm(forms.Form):
    """Refuses to save if what it showed has changed since, as in another tab.

    The refused form holds the newer values together with the researcher's own edits, ready to be saved again.
    """

    seen = SeenField(required=False)

    def also_watched(self) -> dict[str, object]:
        """What the form depends on beside its fields, by a name that the researcher knows."""
        return {}

    @cached_property
    def _digests_now(self) -> dict[str, str]:
        names = [name for name in self.fields if name != "seen"]
        stored = {name: self._stored(name) for name in names} | self.also_watched()
        return {name: _digest(value) for name, value in stored.items()}

    def _stored(self, name: str) -> Any:
        return self.fields[name].prepare_value(self[name].initial)

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        return self._digests_now if field_name == "seen" else super().get_initial_for_field(field, field_name)

    def full_clean(self) -> None:
        refusal = self._catch_up() if self.is_bound else ""
        super().full_clean()
        if self.is_bound:
            self.cleaned_data.pop("seen", None)
        if refusal:
            self.add_error(None, refusal)

    def _catch_up(self) -> str:
        """Take in what has changed since the form was shown, and say what that was."""
        try:
            seen = dict(json.loads(self.data["seen"]))
        except (KeyError, TypeError, ValueError):
            # Sent by a script, which has seen nothing.
            return ""
        changed = [name for name, now in self._digests_now.items() if seen.get(name, now) != now]
        if not changed:
            return ""
        edited = [name for name in seen if name in self.fields and _digest(self[name].data) != seen[name]]
        self.data = data = self.data.copy()  # type: ignore[attr-defined]
        data["seen"] = json.dumps(self._digests_now)
        for name in changed:
            if name in self.fields and name not in edited:
                data.setlist(name, _as_sent(self._stored(name)))
        refusal = f"Nothing was done. Since you opened the page, this has changed: {self._named(changed)}."
        frozen = [name for name in edited if name in data and self.fields[name].disabled]
        if frozen:
            refusal += f" Your edit can no longer be made to: {self._named(frozen)}."
        if clashing := [name for name in edited if name in changed and name not in frozen]:
            refusal += f" Going on would overwrite the newer value of: {self._named(clashing)}."
        return f"{refusal} The page is now up to date, with your own edits. Check it, and try again."

    def _named(self, names: list[str]) -> str:
        return ", ".join(str(self[name].label) if name in self.fields else name for name in names)


class GuardedModelForm(GuardedForm, forms.ModelForm):
    pass


def _as_sent(value: object) -> list[str]:
    """A field's value as a browser would send it."""
    if isinstance(value, bool):
        return ["on"] if value else []
    values = value if isinstance(value, list | tuple) else [value]
    return sorted(str(each) for each in values if each not in (None, ""))


def _digest(value: object) -> str:
    # A browser sends an untouched text back with other line ends.
    lines = [text.strip().splitlines() for text in _as_sent(value)]
    return hashlib.sha256(json.dumps(lines).encode()).hexdigest()[:16]


class MaterialForm(GuardedForm):
    """Chooses what a draft shows. A task adds its fields."""

    def __init__(self, *args: Any, study: Study, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.study = study
        self.user = user

    def also_watched(self) -> dict[str, object]:
        # Every save makes new rows.
        return {"the material": self.study.items.values_list("pk", flat=True).first()}

    def hold_for_review(self, file: Source) -> str:
        """Keep a file of items until the researcher has seen how it is understood."""
        PendingItems.objects.filter(study=self.study).delete()
        PendingItems.objects.create(study=self.study, name=file.name[:300], content=file.data)
        return "items"

    def save(self) -> str | None:
        """Change the material, or name the page that goes on. An `InputError` is shown on the form."""
        raise InputError("This kind of study takes its material from a study file.")
