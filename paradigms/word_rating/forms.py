"""Choosing a word-rating study's sentences, and the options of its analysis."""

from typing import Any, cast

from django import forms
from django.urls import reverse
from django.utils.html import format_html

from explainee.correction import PerceptionModel
from explainee.errors import InputError
from explainee.text import MAX_TOKENS, sample_sentences
from paradigms.word_rating import material
from paradigms.word_rating.data import SAMPLE_SOURCE, WordRatingSettings
from studies.admin.uploads import SourceField
from studies.forms import MaterialForm
from studies.limits import MAX_ITEMS
from studies.models import Corpus, ScoreSet, visible_to
from studies.models.corpus import LANGUAGES
from studies.services import drafts

FILTERS = ("min_tokens", "max_tokens", "plain_only")
DRAWING = ("count", "sample_seed", *FILTERS)
USUAL_COUNT = 150
SAMPLES = "samples"


class SentencesForm(MaterialForm):
    corpus = forms.ChoiceField(required=False)
    score_set = forms.ModelChoiceField(
        ScoreSet.objects.none(),
        label="Saliencies",
        required=False,
        empty_label="Random, drawn anew for each participant",
        help_text="A corpus's page computes a model's saliencies. Flagged sentences are left out.",
    )
    items_file = SourceField(
        label="Or a file of items",
        required=False,
        help_text="In any language, with your own scores, target words and covariates. All of it is used.",
    )
    count = forms.IntegerField(
        label="Sentences",
        min_value=1,
        max_value=MAX_ITEMS,
        required=False,
        help_text=f"Empty draws {USUAL_COUNT}, or all that pass the filters if there are fewer.",
    )
    min_tokens = forms.IntegerField(label="Fewest tokens", min_value=1, max_value=MAX_TOKENS)
    max_tokens = forms.IntegerField(label="Most tokens", min_value=1, max_value=MAX_TOKENS)
    plain_only = forms.BooleanField(
        label="Plain sentences only",
        required=False,
        help_text=(
            "No repeated token and no split word, so that the question can name the word. Otherwise a thin"
            " bracket marks it."
        ),
    )
    sample_seed = forms.IntegerField(label="Seed of the sample", min_value=0, max_value=2**31 - 1)
    model = forms.ChoiceField(
        label="Perception model",
        choices={
            "keep": "The one that the study has",
            "default": "Fitted on published ratings, with the terms that predict new readers",
            "paper": "Fitted on published ratings, with all of the paper's terms",
        }.items(),
        required=False,
        help_text="What the corrected heatmap corrects for.",
    )
    model_file = SourceField(
        label="Or a model.json",
        required=False,
        help_text="A model.json from any finished analysis of word ratings.",
    )
    reference = forms.ChoiceField(
        label="Reference context",
        choices={"average": "Average over the training ratings", "paper": "As in the paper"}.items(),
        required=False,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        settings = WordRatingSettings.model_validate(self.study.settings)
        self.initial = settings.model_dump(include={*DRAWING, "reference"})
        self.initial["count"] = self.study.items.count() or None
        self.corpora = visible_to(self.user, Corpus).filter(language=self.study.text_language)
        self._offer_sentences(settings)
        if not any(condition.is_corrected for condition in self.study.conditions):
            for name in ("model", "model_file", "reference"):
                del self.fields[name]
        elif not settings.perception_model:
            model: Any = self.fields["model"]
            model.choices = model.choices[1:]
            self.initial["model"] = material.usual_model(self.study)

    def _offer_sentences(self, settings: WordRatingSettings) -> None:
        fields = cast(dict[str, Any], self.fields)
        corpus = self.corpora.filter(pk=settings.corpus or 0).first()
        has_own = self.study.items.exists() and settings.source != SAMPLE_SOURCE
        if has_own and corpus and material.was_drawn_from(self.study, corpus):
            self.initial.update(corpus=corpus.pk, score_set=settings.score_set)
            has_own = False
        # As after an import, or in a colleague's study. Saving must not swap in other sentences unasked.
        self.keeps_own = has_own
        choices = {SAMPLES if has_own else "": "Model-written sample sentences"}
        if has_own:
            choices = {"": f"Nothing: keep the study's own, from “{settings.source}”"} | choices
            fields["corpus"].label = "Replace the sentences with"
        fields["corpus"].choices = [*choices.items(), *self.corpora.values_list("pk", "name")]
        fields["corpus"].help_text = format_html(
            '<a href="{}?study={}&amp;language={}">Upload sentences</a> as CoNLL-U, a table or plain text.',
            reverse("admin:studies_corpus_add"),
            self.study.pk,
            self.study.text_language,
        )
        fields["score_set"].queryset = ScoreSet.objects.filter(corpus__in=self.corpora).select_related(
            "corpus"
        )
        fields["score_set"].label_from_instance = lambda scores: f"{scores.corpus}: {scores}"

    def save(self) -> str | None:
        data = self.cleaned_data
        if data["items_file"]:
            if {"model", "model_file", "reference"} & set(self.changed_data):
                drafts.set_material(self.study, list(self.study.items.all()), self._correction())
            return self.hold_for_review(data["items_file"])
        if data["corpus"] or data["score_set"] or not self.keeps_own:
            self._draw_sentences()
        elif set(self.changed_data) & set(DRAWING):
            raise InputError(
                "The corpus of the study's own sentences is not among yours, so they cannot be drawn again. "
                "Choose what replaces them, or leave their number, filters and seed as they were."
            )
        else:
            drafts.set_material(self.study, list(self.study.items.all()), self._correction())
        return None

    def _draw_sentences(self) -> None:
        data, scores = self.cleaned_data, None
        corpus = self.corpora.get(pk=data["corpus"]) if data["corpus"].isdecimal() else None
        if score_set := data["score_set"]:
            if data["corpus"] and corpus != score_set.corpus:
                raise InputError(
                    "These saliencies belong to another corpus. Choose that corpus, or other saliencies."
                )
            corpus = score_set.corpus
        sentences = corpus.load_sentences() if corpus else material.sample_sentences(self.study.text_language)
        if score_set:
            rows = score_set.rows.filter(flagged=False).values_list("sentence__position", "scores")
            scores = {sentences[position].id: values for position, values in rows}
            sentences = [sentence for sentence in sentences if sentence.id in scores]
        filters = {name: data[name] for name in FILTERS}
        passing = len(sample_sentences(sentences, count=None, seed=0, **filters))
        # At least one, so that a refusal names the filters that leave none.
        count = data["count"] or min(USUAL_COUNT, passing) or 1
        material.use_sentences(
            self.study,
            sample_sentences(sentences, count=count, seed=data["sample_seed"], **filters),
            scores,
            corpus=corpus and corpus.pk,
            score_set=score_set and score_set.pk,
            source=corpus.name if corpus else SAMPLE_SOURCE,
            score_source=score_set.name if score_set else "",
            sample_seed=data["sample_seed"],
            **filters,
            **self._correction(),
        )

    def _correction(self) -> dict[str, Any]:
        """The settings of the correction that change."""
        data = self.cleaned_data
        changes = {"reference": data["reference"]} if data.get("reference") else {}
        if data.get("model_file"):
            return changes | material.model_settings(PerceptionModel.load(data["model_file"]))
        if data.get("model") == "keep" or self.study.text_language not in LANGUAGES:
            return changes
        # Without the choice, the shipped model follows the language of the material.
        name = data.get("model") or material.usual_model(self.study)
        return changes | material.shipped_settings(self.study.text_language, name)


class FitForm(forms.Form):
    model = forms.ChoiceField(
        choices={
            "main": "Main effects",
            "interactions": "Main effects and all pairwise interactions",
        }.items(),
        initial="main",
        help_text="With several displays, each gets curves of its own and there are no interactions.",
    )
    engine = forms.ChoiceField(
        choices={
            "": "mgcv where R is installed, else built-in",
            "mgcv": "mgcv",
            "builtin": "Built-in",
        }.items(),
        required=False,
        help_text="mgcv is the R package that the paper used, and takes minutes. The built-in engine "
        "takes seconds.",
    )
    max_word_length = forms.IntegerField(
        label="Longest word",
        min_value=0,
        required=False,
        help_text="In characters. 0 means no limit. By default 19, and no limit for German.",
    )
    max_seconds = forms.FloatField(
        label="Time limit of a rating",
        min_value=0,
        initial=60,
        help_text="In seconds. Slower ones are left out. 0 means no limit.",
    )
    neighbours = forms.BooleanField(
        label="Neighbours' saliencies",
        required=False,
        help_text="Also test whether the colours of the words to the left and right change a rating.",
    )
    seed = forms.IntegerField(min_value=0, max_value=2**31 - 1, initial=0)

    def clean_engine(self) -> str | None:
        return self.cleaned_data["engine"] or None
