from typing import Any

from django import forms
from django.utils.html import format_html

from explainee.errors import InputError
from explainee.files import Source
from explainee.narrative.classifiers.columns import USES
from explainee.narrative.glossary import Glossary, read_glossary
from justification.models import Classifier, TrainingTable
from justification.services.data_sets import MAX_ROWS, Options
from studies.admin.uploads import EncodingField, SourceField
from studies.forms import GuardedModelForm

NAME_HELP = "By default, the file's name."


class GlossaryField(SourceField):
    def __init__(self, **kwargs: Any) -> None:
        kwargs.setdefault("help_text", "Optional: a table with the columns feature, name and definition.")
        super().__init__(required=False, **kwargs)

    def clean(self, data: Any, initial: Any = None) -> Any:
        source = super().clean(data, initial)
        try:
            return read_glossary(source) if source else Glossary()
        except InputError as error:
            raise forms.ValidationError(str(error)) from error


class MethodField(forms.ChoiceField):
    def __init__(self) -> None:
        super().__init__(
            label="Model",
            choices=[("linear", "Logistic regression"), ("trees", "Gradient-boosted trees")],
            required=False,
            help_text="Trees can learn thresholds and interactions. The effects of both are exact.",
        )

    def clean(self, value: Any) -> str:
        return super().clean(value) or "linear"


class TrainForm(forms.Form):
    source = SourceField(
        label="Table",
        help_text="CSV or .xlsx, one row a case. Afterwards you can change what each column is taken for.",
    )
    target = forms.CharField(label="Column to predict", max_length=200)
    method = MethodField()
    ignored = forms.CharField(
        label="Columns to leave out",
        required=False,
        max_length=5000,
        help_text="Separated by commas. Leave out whatever is known only after the outcome.",
    )
    return_column = forms.CharField(
        required=False,
        max_length=200,
        help_text="What acting would return, by default a column named return. Never a feature.",
    )
    held_out_percent = forms.IntegerField(
        label="Rows to hold out (%)",
        min_value=0,
        max_value=50,
        initial=25,
        help_text="These are kept from training and justified at once, ready for a decision study.",
    )
    glossary = GlossaryField()
    name = forms.CharField(max_length=200, required=False, help_text=NAME_HELP)

    def clean_ignored(self) -> list[str]:
        return [name.strip() for name in self.cleaned_data["ignored"].split(",") if name.strip()]


class ColumnsForm(forms.Form):
    method = MethodField()
    encoding = EncodingField()

    def __init__(self, data: Any = None, *, table: TrainingTable) -> None:
        super().__init__(data, initial={"method": table.options["method"]})
        if not Source(table.name, b"").named_encoding:
            del self.fields["encoding"]
        self.headers = {}
        for position, column in enumerate(table.columns):
            name = f"column_{position}"
            self.headers[name] = column["header"]
            self.fields[name] = forms.ChoiceField(
                label=column["header"],
                choices=[(use, use) for use in USES],
                initial=column["use"],
                help_text=column["reason"] and format_html("Not used: {}.", column["reason"]),
            )

    @property
    def changed_uses(self) -> dict[str, str]:
        return {
            self.headers[name]: self.cleaned_data[name] for name in self.changed_data if name in self.headers
        }


class UploadForm(forms.Form):
    source = SourceField(
        label="Model",
        help_text="JSON with classes, features, coefficients, intercepts and class_means. "
        "explainee.narrative.export_model writes it from scikit-learn. A pickle is never loaded.",
    )
    glossary = GlossaryField()
    name = forms.CharField(max_length=200, required=False, help_text=NAME_HELP)


class JustifyForm(forms.Form):
    source = SourceField(
        label="Table",
        help_text=f"CSV or .xlsx with a column for each feature, and at most {MAX_ROWS:,} rows.",
    )
    outcome_column = forms.CharField(
        required=False,
        max_length=200,
        help_text="The true class, which a decision study needs. By default the column that the classifier "
        "predicts, or one named outcome.",
    )
    return_column = forms.CharField(
        required=False,
        max_length=200,
        help_text="What acting returns. By default a column named return, or else +1 or −1.",
    )
    max_features = forms.IntegerField(
        label="Most features in a text", min_value=1, max_value=24, initial=Options.max_features
    )
    numbers = forms.BooleanField(label="Give effects as numbers", required=False)
    seed = forms.IntegerField(
        min_value=0, max_value=2**31, initial=0, help_text="Another seed gives other wording."
    )


class JustifyAgainForm(forms.Form):
    encoding = EncodingField("Keep the encoding")


class MineForm(forms.Form):
    source = SourceField(
        label="Corpus", help_text="English plain text, or JSON Lines or a table with a field named text."
    )


class ClassifierForm(GuardedModelForm):
    """The weights never change. What the texts call things does."""

    new_glossary = GlossaryField(
        label="Replace the glossary", help_text="Download the glossary below, fill it in, and upload it here."
    )
    outcomes = forms.CharField(
        label="The model predicts",
        widget=forms.Textarea(attrs={"rows": 3, "class": "vLargeTextField"}),
        required=False,
    )

    class Meta:
        model = Classifier
        fields = ["name", "outcomes", "new_glossary", "shared_with", "seen"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.model = self.instance.model_file
        self.initial["outcomes"] = "\n".join(self.model.outcomes or [])
        self.fields["outcomes"].help_text = format_html(
            "The words that complete this sentence, one line for each class in this order: {}.",
            ", ".join(map(str, self.model.classes)),
        )

    def also_watched(self) -> dict[str, object]:
        return {"the glossary": self.instance.glossary_csv}

    def clean_outcomes(self) -> list[str] | None:
        lines = [line.strip() for line in self.cleaned_data["outcomes"].splitlines() if line.strip()]
        if lines and (len(lines) != len(self.model.classes) or max(map(len, lines)) > 200):
            raise forms.ValidationError(
                f"Write {len(self.model.classes)} lines of at most 200 characters, or none."
            )
        return lines or None

    def save(self, commit: bool = True) -> Classifier:
        self.instance.document = self.model.model_copy(
            update={"outcomes": self.cleaned_data["outcomes"]}
        ).json_text()
        if self.cleaned_data["new_glossary"].entries:
            self.instance.glossary_csv = self.cleaned_data["new_glossary"].csv()
        return super().save(commit)
