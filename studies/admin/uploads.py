from typing import Any

from django import forms

from explainee.files import Source


class SourceField(forms.FileField):
    """An uploaded file, as the `Source` that the readers take."""

    def clean(self, data: Any, initial: Any = None) -> Source | None:
        file = super().clean(data, initial)
        return Source(file.name, file.read()) if file else None
