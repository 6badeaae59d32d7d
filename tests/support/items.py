"""Made-up items files, and studies built from them."""

import io
import json
from zipfile import ZipFile

import pandas as pd
from PIL import Image

from analysis.services.reports import analyse_now
from annotation.services.simulation import fill_with_simulated
from explainee.files import Source
from explainee.items.reading import read_cases
from recruiting.services import lifecycle
from studies.registry import template_named
from studies.services import drafts, items, jobs
from tests.support.studies import fill_blanks

WORDS = ["plot", "cast", "music", "ending", "pace", "script", "humour"]


def made_up_cases(count=24, classes=("good", "bad"), **more):
    """The model is wrong in every third case."""
    cases = []
    for number in range(count):
        tokens = ["The", WORDS[number % 7], "of", "film", str(number), "stands", "out"]
        scores = [0.1, 0.9, 0.0, -0.5, 0.2, 0.3, -0.1]
        truth = number % len(classes)
        case = {
            "id": f"r{number}",
            "input": " ".join(tokens),
            "truth": classes[truth],
            "prediction": classes[(truth + (number % 3 == 0)) % len(classes)],
            "confidence": 0.6 + number / (3 * count),
            "explanations": {
                "lime": {"tokens": tokens, "scores": scores},
                "llm": f"It rests on the {tokens[1]}.",
            },
            "covariates": {"genre": ["drama", "comedy"][number % 2]},
        }
        cases.append(case | more)
    return cases


def json_lines(cases):
    return "\n".join(map(json.dumps, cases)).encode()


def png(colour="red"):
    file = io.BytesIO()
    Image.new("RGB", (60, 30), colour).save(file, "PNG")
    return file.getvalue()


def draft_of(owner, template, cases, **fields):
    study = template_named(template).create(owner, **{"seed": 1, "places": 24} | fields)
    use(study, cases)
    return study


def use(study, cases):
    items.use_cases(study, read_cases(Source("items.jsonl", json_lines(cases))).cases, "a made-up file")


def edit_design(study, change):
    """`change` is given the design as JSON, and changes it in place."""
    design = drafts.design_of(study)
    change(design)
    drafts.change_design(study, design)


def stage_named(design, name):
    return next(stage for stage in design["stages"] if stage.get("name") == name)


class Rehearsed:
    """A copy of a draft that simulated participants have taken, with its analysis."""

    def __init__(self, draft, **options):
        self.study = drafts.clone(draft, draft.owner, simulated=True)
        lifecycle.launch(fill_blanks(self.study), draft.owner)
        fill_with_simulated(self.study, careless=2)
        self.job = analyse_now(self.study, draft.owner, options)
        self.bundle = ZipFile(io.BytesIO(jobs.download_of(self.job, "publication.zip")))
        everyone = self.table("data/ratings.csv")
        self.ratings = everyone[everyone.exclusion_reason.isna()]
        self.answer = " ".join(self.job.result["answer"])
        self.methods = self.bundle.read("methods.txt").decode()

    def table(self, name):
        return pd.read_csv(self.bundle.open(name))

    @property
    def own_ids(self):
        """The researcher's id of the item in each row of `ratings`."""
        key = pd.read_csv(io.BytesIO(self.job.read("item-key.csv")), index_col=0, dtype=str)
        return self.ratings.item_id.map(key.iloc[:, 0])

    def measure(self, name):
        measures = self.table("measures.csv")
        return measures[measures.measure == name].set_index("condition").estimate.to_dict()
