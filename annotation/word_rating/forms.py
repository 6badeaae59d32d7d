from typing import Any

from django import forms
from django.urls import reverse
from django.utils.html import format_html

from annotation.word_rating import material
from explainee.correction import PerceptionModel, shipped_model
from explainee.errors import InputError
from explainee.gamm.columns import CORRECTED
from explainee.text import MAX_TOKENS, sample_sentences
from studies.admin.uploads import SourceField
from studies.kinds import MaterialForm
from studies.limits import MAX_ITEMS
from studies.models import Corpus, ScoreSet, visible_to

REMEMBERED = ("count", "min_tokens", "max_tokens", "plain_only", "sample_seed", "reference")
CORRECTION_FIELDS = ("model", "model_file", "reference")


class SentencesForm(MaterialForm):
    corpus = forms.ModelChoiceField(
        Corpus.objects.none(), required=False, empty_label="Model-written sample sentences"
    )
    score_set = forms.ModelChoiceField(
        ScoreSet.objects.none(),
        label="Saliencies",
        required=False,
        empty_label="Random, drawn anew for each participant",
        help_text="A corpus's page computes a model's saliencies. Flagged sentences are left out.",
    )
    count = forms.IntegerField(label="Sentences", min_value=1, max_value=MAX_ITEMS, initial=150)
    min_tokens = forms.IntegerField(label="Fewest tokens", min_value=1, max_value=MAX_TOKENS, initial=1)
    max_tokens = forms.IntegerField(
        label="Most tokens", min_value=1, max_value=MAX_TOKENS, initial=MAX_TOKENS
    )
    plain_only = forms.BooleanField(
        label="Plain sentences only",
        required=False,
        initial=True,
        help_text=(
            "No repeated token and no split word, so that the question can name the word. Otherwise a thin"
            " bracket marks it."
        ),
    )
    sample_seed = forms.IntegerField(label="Seed of the sample", min_value=0, max_value=2**31 - 1, initial=1)
    model = forms.ChoiceField(
        label="Perception model",
        choices={
            "keep": "The one that the study has",
            "shipped": "The one fitted on published ratings",
        }.items(),
        required=False,
        help_text="What the corrected heatmap corrects for.",
    )
    model_file = SourceField(label="Or a model.json", required=False, help_text="From any finished analysis.")
    reference = forms.ChoiceField(
        label="Reference context",
        choices={"average": "Average over the training ratings", "paper": "As in the paper"}.items(),
        required=False,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: dict[str, Any] = self.fields
        settings = self.study.settings
        corpora = visible_to(self.user, Corpus).filter(language=self.study.language)
        fields["corpus"].queryset = corpora
        fields["corpus"].help_text = format_html(
            '<a href="{}?study={}&amp;language={}">Upload sentences</a> as CoNLL-U, a table or plain text.',
            reverse("admin:studies_corpus_add"),
            self.study.pk,
            self.study.language,
        )
        fields["score_set"].queryset = ScoreSet.objects.filter(corpus__in=corpora).select_related("corpus")
        fields["score_set"].label_from_instance = lambda scores: f"{scores.corpus}: {scores}"
        self.initial = {
            name: settings[name] for name in (*REMEMBERED, "corpus", "score_set") if name in settings
        }
        # As after an import, or in a colleague's study. Saving must not swap in other sentences unasked.
        source = settings.get("source", material.SAMPLE_SOURCE)
        if source != material.SAMPLE_SOURCE and not corpora.filter(pk=settings.get("corpus"), name=source):
            self.initial |= {"corpus": None, "score_set": None}
            fields["replace"] = forms.BooleanField(
                label="Replace the sentences",
                required=False,
                help_text=format_html(
                    "The study's own are from “{}”, which you cannot draw from. Unticked, they stay.", source
                ),
            )
        if not settings.get("perception_model"):
            fields["model"].choices = fields["model"].choices[1:]
        if CORRECTED not in self.study.conditions:
            for name in CORRECTION_FIELDS:
                del fields[name]
        # Last, because it puts a new dictionary in place of `fields`.
        self.order_fields(["replace"])

    def save(self) -> None:
        data, language = self.cleaned_data, self.study.language
        if not data.get("replace", True):
            material.change_correction(self.study, self._model(), data.get("reference"))
            return
        corpus, score_set, scores = data["corpus"], data["score_set"], None
        if score_set and corpus not in (None, score_set.corpus):
            raise InputError("These saliencies belong to another corpus.")
        corpus = score_set.corpus if score_set else corpus
        sentences = corpus.load_sentences() if corpus else material.sample_sentences(language)
        if score_set:
            rows = score_set.rows.filter(flagged=False).values_list("sentence__position", "scores")
            scores = {sentences[position].id: values for position, values in rows}
            sentences = [sentence for sentence in sentences if sentence.id in scores]
        filters = {name: data[name] for name in ("count", "min_tokens", "max_tokens", "plain_only")}
        material.use_sentences(
            self.study,
            sample_sentences(sentences, seed=data["sample_seed"], **filters),
            scores,
            model=self._model(),
            corpus=corpus and corpus.pk,
            score_set=score_set and score_set.pk,
            source=corpus.name if corpus else material.SAMPLE_SOURCE,
            score_source=score_set.name if score_set else "",
            **{name: data[name] for name in REMEMBERED if data.get(name) not in (None, "")},
        )

    def _model(self) -> PerceptionModel | None:
        if file := self.cleaned_data.get("model_file"):
            return PerceptionModel.load(file)
        # Without the choice, the shipped model follows the study's language.
        return None if self.cleaned_data.get("model") == "keep" else shipped_model(self.study.language)
