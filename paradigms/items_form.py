"""Choosing items: from a file, from the installation's saliencies or justifications, or the samples."""

import json
import random
from collections.abc import Iterable, Iterator
from typing import Any, cast

from django import forms
from django.db import transaction

from explainee.design.classes import Classes, sample_with_every_class
from explainee.design.stages import TEST_ITEMS
from explainee.errors import InputError
from explainee.files import Source
from explainee.items.samples import REVIEWS, Sample
from justification.models import Case as JustifiedCase
from justification.models import DataSet
from justification.services import data_sets
from studies.admin.uploads import SourceField
from studies.forms import MaterialForm
from studies.limits import MAX_ITEMS
from studies.models import ScoreSet, Study, visible_to
from studies.registry import task_of
from studies.services import drafts, items

USUAL_COUNT = 40


def use_samples(study: Study, count: int | None = None, sample: Sample = REVIEWS, only: str = "") -> None:
    """`count` limits the items of each stage, and `only` names the one explanation to keep."""
    wanted, cases = items.stages_of(study), []
    for stage in wanted:
        cases += [case for case in sample.cases() if (case.stage or TEST_ITEMS) == stage][:count]
    if only:
        cases = [case.model_copy(update={"explanations": {only: case.explanations[only]}}) for case in cases]
    with transaction.atomic():
        drafts.change_design(study, {"text_language": "en"})
        items.use_cases(study, cases, sample.source)


def items_file_of(origin: ScoreSet | DataSet, count: int | None, seed: int) -> Source:
    """A random sample of its rows, as an items file. A study's seed draws the same rows from each set."""
    rows: Any = origin.rows.filter(flagged=False) if isinstance(origin, ScoreSet) else origin.cases.all()
    if isinstance(origin, ScoreSet):
        labelled = rows.values_list("pk", "sentence_id", "details__label")
        keys = [(pk, place, Classes(prediction=str(label))) for pk, place, label in labelled]
    else:
        known = rows.values_list("pk", "position", "outcome", "prediction")
        keys = [(pk, place, Classes(*classes)) for pk, place, *classes in known]
    keys.sort(key=lambda key: random.Random(f"{seed}/{key[1]}").random())
    chosen = sample_with_every_class([classes for *_, classes in keys], count or USUAL_COUNT)
    drawn = rows.filter(pk__in=[keys[index][0] for index in chosen])
    lines = (
        _of_saliencies(origin, drawn) if isinstance(origin, ScoreSet) else _of_justifications(origin, drawn)
    )
    return Source(f"{origin.name[:200]}.jsonl", "\n".join(map(json.dumps, lines)).encode())


def _of_saliencies(score_set: ScoreSet, rows: Any) -> Iterator[dict[str, Any]]:
    name = score_set.parameters.get("method") or score_set.name[:100]
    for row in rows.select_related("sentence").order_by("sentence__position"):
        tokens = row.sentence.data["tokens"]
        yield {
            "id": row.sentence.data["id"],
            "input": " ".join(tokens),
            "prediction": row.details.get("label"),
            "explanations": {
                name: {"tokens": tokens, "scores": row.details.get("signed_scores") or row.scores}
            },
        }


def _of_justifications(data_set: DataSet, cases: Iterable[JustifiedCase]) -> Iterator[dict[str, Any]]:
    by_position = {case.position: case for case in cases}
    for position, record in data_sets.records(data_set, by_position):
        case = by_position[position]
        # A stage may hide the prediction. A text without `reasons` names it only in its first sentence.
        _, *later = (sentence["text"] for sentence in case.justification["sentences"])
        justification = {
            "text": case.justification.get("reasons") or " ".join(later),
            "features": [name for name, _ in case.bars],
            "weights": [weight for _, weight in case.bars],
        }
        yield {
            "id": case.name,
            "input": record,
            "prediction": case.prediction,
            "truth": case.outcome or None,
            "explanations": {"justification": justification},
        }


class ItemsForm(MaterialForm):
    file = SourceField(
        label="A file of items",
        required=False,
        help_text=(
            f"JSON Lines, CSV or .xlsx, with at most {MAX_ITEMS:,} cases: each with its input, and perhaps "
            "its options, prediction, truth and explanations. The next page shows how it is understood."
        ),
    )
    score_set = forms.ModelChoiceField(ScoreSet.objects.none(), label="Or saliencies", required=False)
    data_set = forms.ModelChoiceField(DataSet.objects.none(), label="Or justifications", required=False)
    count = forms.IntegerField(
        label="How many of those",
        min_value=1,
        max_value=MAX_ITEMS,
        required=False,
        help_text=f"They are drawn at random, by the study's seed. If this is empty, it draws "
        f"{USUAL_COUNT}, or all if there are fewer.",
    )
    samples = forms.BooleanField(
        label="Or the samples",
        required=False,
        help_text="The made-up items that come with the template.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields = cast(dict[str, Any], self.fields)
        fields["score_set"].queryset = visible_to(self.user, ScoreSet).select_related("corpus")
        fields["score_set"].label_from_instance = lambda scores: f"{scores.corpus}: {scores}"
        fields["data_set"].queryset = visible_to(self.user, DataSet).filter(size__isnull=False)

    def save(self) -> str | None:
        data = self.cleaned_data
        if sum(bool(data[name]) for name in ("file", "score_set", "data_set", "samples")) != 1:
            raise InputError("Choose one of these: a file, saliencies, justifications or the samples.")
        if data["samples"]:
            task_of(self.study).template.use_sample_material()
            return None
        origin = data["score_set"] or data["data_set"]
        return self.hold_for_review(data["file"] or items_file_of(origin, data["count"], self.study.seed))
