"""The material that ships: scikit-learn's diabetes data (Efron, Hastie, Johnstone and Tibshirani, 2004)."""

from functools import cache
from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import User
from django.db import transaction

from explainee.design.classes import Classes
from explainee.files import Source, csv_text
from explainee.narrative.classifiers.instance_file import InstanceFile
from explainee.narrative.classifiers.linear import LinearModel
from explainee.narrative.glossary import Entry, Glossary
from justification.models import Case, DataSet
from justification.services import classifiers, data_sets
from paradigms.decision import material
from paradigms.decision.data import SAMPLE_NAME, DecisionSettings
from studies.models import Study
from studies.registry import template_named

if TYPE_CHECKING:
    import pandas as pd

FAST, SLOW = "fast progression", "slow progression"
WRONG_PERCENT = 33
"""More than the model's own share, so that each participant meets wrong advice in every condition."""
GLOSSARY = Glossary(
    [
        Entry("age", "age", unit="years"),
        Entry(
            "bmi", "body mass index", "The body mass index is a person's weight in relation to their height."
        ),
        Entry("bp", "average blood pressure"),
        Entry("s2", "LDL cholesterol", "LDL cholesterol is the kind that tends to build up in the arteries."),
        Entry("s3", "HDL cholesterol", "HDL cholesterol is the kind that helps to keep the arteries clear."),
        Entry("s5", "triglyceride score", "Triglycerides are a kind of fat that is carried in the blood."),
        Entry("s6", "blood sugar"),
    ]
)


def use_sample(study: Study, count: int | None = None) -> None:
    cases = _justified_cases()
    classes = {case.position: Classes(case.outcome, case.prediction) for case in cases}
    drawn = material.draw(classes, FAST, count or material.USUAL_COUNT, WRONG_PERCENT, study.seed)
    on_outcome = material.on_outcome(_held_out_rows().model.named_outcomes(GLOSSARY).of(FAST).prediction)
    settings = DecisionSettings(
        act_on=FAST, on_outcome=on_outcome, data_set=SAMPLE_NAME, wrong_percent=WRONG_PERCENT
    )
    records = dict(data_sets.records_in(_held_out_rows(), GLOSSARY, drawn))
    material.use_cases(study, [cases[position - 1] for position in drawn], records, settings)


@transaction.atomic
def demo_study(owner: User, **changes: Any) -> Study:
    """A draft decision study, with its classifier and justified data set there to browse."""
    rows, options = _held_out_rows(), data_sets.Options()
    classifier = classifiers.create_classifier(owner, SAMPLE_NAME, rows.model, GLOSSARY)
    data_set = DataSet.objects.create(**data_sets.describing(classifier, rows, options))
    Case.objects.bulk_create(data_sets.justified_cases(rows, GLOSSARY, options, data_set))
    data_sets.complete(data_set, rows)
    study = template_named("decision").create(
        owner, **{"title": "Will this patient's diabetes progress?"} | changes
    )
    material.use_data_set(study, data_set, FAST, material.USUAL_COUNT, WRONG_PERCENT)
    return study


def patients() -> "pd.DataFrame":
    """Return the table on which the sample's classifier is trained and tested."""
    from sklearn.datasets import load_diabetes

    features, progression = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    outcomes = (progression > progression.median()).map({True: FAST, False: SLOW})
    return features[[entry.feature for entry in GLOSSARY.entries]].assign(outcome=outcomes)


@cache
def _justified_cases() -> tuple[Case, ...]:
    return tuple(data_sets.justified_cases(_held_out_rows(), GLOSSARY, data_sets.Options()))


@cache
def _held_out_rows() -> InstanceFile:
    from explainee.narrative.classifiers.fitting import fit_logistic

    training, held_out = patients()[::2], patients()[1::2]
    phrases = [
        f"that this patient's diabetes will progress {pace} over the next year"
        for pace in ("quickly", "slowly")
    ]
    fitted = fit_logistic(training.drop(columns="outcome"), training["outcome"])
    model: LinearModel = fitted.model_copy(update={"outcomes": phrases})
    return InstanceFile(Source("diabetes.csv", csv_text(held_out).encode()), model)
