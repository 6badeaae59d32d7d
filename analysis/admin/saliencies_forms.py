from typing import Any

from django import forms
from django.contrib.auth.models import User

from explainee.saliency import METHODS
from explainee.text import MAX_SENTENCES
from studies.admin.uploads import SourceField
from studies.models import Corpus, visible_to
from studies.models.corpus import LANGUAGES

METHOD_NAMES = dict(zip(METHODS, ("Integrated gradients", "Gradient × input", "Occlusion"), strict=True))
NORMALIZATIONS = {
    "sum": "Sum: a sentence's scores add up to 1",
    "max": "Max: a sentence's largest score is 1",
}


class CorpusForm(forms.Form):
    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["corpus"].queryset = visible_to(user, Corpus)  # type: ignore[attr-defined]


class ComputeForm(CorpusForm):
    corpus = forms.ModelChoiceField(Corpus.objects.none())
    model = forms.CharField(
        max_length=250,
        help_text=(
            "A Hugging Face sequence classifier by name, such as "
            "distilbert/distilbert-base-uncased-finetuned-sst-2-english, or its folder on the server."
        ),
    )
    method = forms.ChoiceField(choices=METHOD_NAMES.items())
    normalization = forms.ChoiceField(
        choices=NORMALIZATIONS.items(), help_text="The signed scores are kept too."
    )
    label = forms.CharField(
        label="Class",
        max_length=200,
        required=False,
        empty_value=None,
        help_text="By default, the predicted one.",
    )
    count = forms.IntegerField(
        label="Sentences",
        min_value=1,
        max_value=MAX_SENTENCES,
        required=False,
        help_text="How many to draw at random. By default, all. Without a GPU, each takes about a second.",
    )
    max_tokens = forms.IntegerField(label="Most tokens", min_value=1, required=False)
    plain_only = forms.BooleanField(
        label="Plain sentences only", required=False, help_text="Without repeated tokens or split words."
    )
    seed = forms.IntegerField(min_value=0, initial=0)


class UploadForm(CorpusForm):
    file = SourceField(
        help_text=(
            "JSON Lines with id, tokens and scores; or a table (CSV, .xlsx) with a row for each token and "
            "the columns id, token and score."
        )
    )
    corpus = forms.ModelChoiceField(
        Corpus.objects.none(),
        required=False,
        empty_label="A new corpus, from the file's tokens",
        help_text="An existing corpus must have the same tokens.",
    )
    language = forms.ChoiceField(choices=LANGUAGES.items(), help_text="Of a new corpus.")
    normalization = forms.TypedChoiceField(
        choices=({"": "None: the scores lie between 0 and 1"} | NORMALIZATIONS).items(),
        required=False,
        empty_value=None,
        help_text="Sum and max take absolute values first.",
    )
    name = forms.CharField(max_length=200, required=False, help_text="By default, the file's name.")
