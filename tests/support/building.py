"""Building a study with the admin panel's own forms, and the published designs that are built so."""

from pathlib import Path

import pandas as pd
from django.core.files.uploadedfile import SimpleUploadedFile
from sklearn.linear_model import LinearRegression

from explainee.items.samples import REVIEWS
from recruiting.services import lifecycle
from studies.models import Study
from tests.support.forms import Tab
from tests.support.items import json_lines, made_up_cases
from tests.support.studies import fill_blanks, logged_in

STYLES = ("baroque", "renaissance", "romanticism")
WHAT_IF = (Path(__file__).parents[2] / "static" / "editor" / "what-if.html").read_text()


class Builder:
    """A researcher at the panel. Each step fails unless the panel accepts it."""

    def __init__(self, researcher, template):
        self.researcher, self.panel = researcher, logged_in(researcher)
        self.panel.post("/admin/studies/study/add/", {"template": template})
        self.pk = Study.objects.filter(owner=researcher).latest("pk").pk
        Study.objects.filter(pk=self.pk).update(seed=1)

    @property
    def study(self):
        return Study.objects.get(pk=self.pk)

    def tab(self, page, query=""):
        return Tab(self.panel, f"{self.study.page_url(page)}?{query}")

    def save(self, page, query="", **fields):
        return self._send(self.tab(page, query), fields)

    def _send(self, tab, fields):
        """A field that is False is unticked."""
        assert set(fields) <= {field.get("name") for field in tab.page.select("[name]")}, tab.text
        tab.values = {name: value for name, value in (tab.values | fields).items() if value is not False}
        assert not tab.send().page.select(".errorlist, .error"), " ".join(tab.text.split())
        return self

    def offer(self, name, content):
        """Upload a file of items, and return the page that shows how it is understood."""
        reply = self.panel.post(self.study.page_url("material"), {"file": SimpleUploadedFile(name, content)})
        return Tab(self.panel, reply["Location"])

    def use(self, name, content, **choices):
        tab = self.offer(name, content).send(**choices)
        assert "The study now has" in tab.text, " ".join(tab.text.split())
        return self

    def use_cases(self, cases):
        return self.use("items.jsonl", json_lines({"id": number} | each for number, each in enumerate(cases)))

    def add_pictures(self, contents):
        files = [SimpleUploadedFile(name, content) for name, content in contents.items()]
        assert self.panel.post(self.study.page_url("pictures"), {"part": "", "pictures": files}).json() == {}
        return self

    def index_of(self, name):
        """Find a stage by its name, or else by its type."""
        return [getattr(stage, "name", stage.type) for stage in self.study.stages].index(name)

    def stage(self, name, **fields):
        return self.save("stage", f"index={self.index_of(name)}", **fields)

    def add_stage(self, kind):
        return self.save("design", action="add-stage", kind=kind)

    def remove_stages(self, *names):
        tab = self.tab("design")
        for name in names:
            self._send(tab, {"action": f"remove stages {self.index_of(name)}"})
        return self

    def without_first_answer(self):
        return self.save("design", action=f"remove stages {self.index_of('test')} first_questions 0")

    def ask(self, stage, kind, **fields):
        return self.save("question", f"stage={self.index_of(stage)}&type={kind}", **fields)

    def condition(self, key, **fields):
        return self.save("condition", f"index={list(self.study.condition_labels).index(key)}", **fields)

    def own_display(self, html, key=None, **fields):
        """Give a condition an own display, or else add one that has it."""
        file = SimpleUploadedFile("display.html", html.encode())
        if key:
            return self.condition(key, display="own", html_file=file, **fields)
        return self.save("condition", display="own", html_file=file, **fields)

    def add_instructions(self, text, *conditions):
        """Add a page for some conditions, right before the main task."""
        self.add_stage("instructions")
        audience = {"shown_to": "chosen", "conditions": list(conditions)}
        return self.save("stage", f"index={self.index_of('test') - 1}", text=text, **audience)

    def pay(self, **amounts):
        return self.save("recruiting", **amounts)

    def use_samples(self):
        self.panel.post(self.study.page_url("material"), {"samples": "on"})
        return self

    def only_the_task(self):
        """Take away the example, the check and the practice, which need items of their own."""
        self.stage("instructions", example=False)
        types = [getattr(stage, "name", stage.type) for stage in self.study.stages]
        return self.remove_stages(*(name for name in ("check", "practice") if name in types))

    def draft(self, places=12, **fields):
        Study.objects.filter(pk=self.pk).update(places=places, **fields)
        return self.study

    def launch(self, places=12, **fields):
        study = fill_blanks(self.draft(places, min_median_seconds=0, max_same_answer_percent=100, **fields))
        lifecycle.launch(study, self.researcher)
        return self.study


def exam(researcher, data, rows=None, each=8):
    """Zhang (2023): exam questions with a language model's answer and reasoning."""
    content = (data / "advice" / "chatgpt-advice-questions.csv").read_bytes()
    if rows:
        table = pd.read_csv(data / "advice" / "chatgpt-advice-questions.csv", dtype=str, na_filter=False)
        content = table.head(rows).to_csv(index=False).encode()
    built = Builder(researcher, "advice")
    built.use("questions.csv", content, **{} if rows else {"leave_out": "on"})
    return built.only_the_task().stage("test", per_participant=each, shuffles_options="on")


def fact_checking(researcher, data):
    """Si et al. (2024): an explanation beside retrieved passages."""
    parts = [
        {
            "heading": "The model's reasons",
            "text": "The claim **agrees** with both sources:\n\n1. One\n2. Two",
        },
        {"heading": "Passages", "text": "| Source | Says |\n|---|---|\n| An atlas | `8,849 m` |"},
    ]
    cases = made_up_cases(6, ("true", "false"), explanations={"evidence": {"parts": parts}})
    built = Builder(researcher, "advice").use_cases(cases).only_the_task().without_first_answer()
    return built.condition("evidence", side_by_side="on")


def stated_uncertainty(researcher, data):
    """Steyvers et al. (2025): how likely is it that the model's answer is right?"""
    explanations = {"sure": "I am **certain** of this.", "unsure": "I am not sure, but this seems likely."}
    built = Builder(researcher, "explanation-rating").use_cases(made_up_cases(12, explanations=explanations))
    built.ask("test", "probability", name="likely", text="How likely is it that the model is right?")
    built.save("plan", outcome="brier_score")
    for _ in range(2):
        built.save("design", action=f"remove stages {built.index_of('test')} questions 0")
    return built


def answers_with_sources(researcher, data):
    """Kim et al. (2025): links, and advice that is right in one condition and wrong in the other."""
    cases = [
        {
            "input": f"Is {number} a prime number?",
            "truth": "yes",
            "explanations": {
                "right": {"text": "Yes. See [this list](https://example.org/primes).", "prediction": "yes"},
                "wrong": {"text": "No. See [this list](https://example.org/others).", "prediction": "no"},
            },
        }
        for number in (101, 103, 107, 109)
    ]
    for case in cases[2:]:
        case["input"], case["truth"] = case["input"].replace("a prime", "an even"), "no"
        right, wrong = case["explanations"].values()
        case["explanations"] = {"right": wrong, "wrong": right}
    built = Builder(researcher, "advice").use_cases(cases).only_the_task().without_first_answer()
    return built.save("design", action="remove conditions 0")


def paintings_in(data, each=8):
    return {
        f"{style}-{number}.jpg": (data / "paintings" / f"{style}-{number}.jpg").read_bytes()
        for number in range(1, each + 1)
        for style in STYLES
    }


def painting_cases(names, **more):
    """The model is wrong about every fourth painting, and its map is made up."""
    grid = [[0, 0.2, 0], [0.3, 1, 0.1], [0, -0.6, 0]]
    return [
        {
            "id": f"p{number}",
            "input": {"picture": name},
            "truth": name.partition("-")[0],
            "prediction": STYLES[(number + (number % 4 == 3)) % 3],
            "explanations": {"map": {"map": grid}},
        }
        | more
        for number, name in enumerate(names)
    ]


def image_saliency(researcher, data):
    """Kim et al. (2022): a map over the picture, similar pictures, and pictures as options."""
    pictures = paintings_in(data, each=2)
    names, cases = list(pictures), painting_cases(pictures)
    for number, case in enumerate(cases):
        options = names[3:] if number < 3 else names[:3]
        case["input"] = {"parts": [case["input"], "Which painting below is in the same style?"]}
        case |= {"options": options, "truth": options[number % 3], "prediction": options[number // 2]}
        case["explanations"]["examples"] = {
            "parts": [{"heading": "Similar", "picture": name} for name in options[:2]]
        }
    built = Builder(researcher, "advice").use_cases(cases).add_pictures(pictures).only_the_task()
    return built.condition("map", opacity="0.6", top_share="0.5").condition("examples", side_by_side="on")


def sessions(researcher, data):
    """Colin et al. (2022): learning from explained pictures and a test, over several sessions."""
    pictures = paintings_in(data, each=3)
    cases = painting_cases(pictures)
    for number, case in enumerate(cases):
        case |= {"prediction": case["truth"], "stage": ("learning", "test", "second")[number // 3]}
    built = Builder(researcher, "forward-simulation").use_cases(cases).add_pictures(pictures)
    return built.stage("first-learning", shows_explanation="on").stage("after", items="second")


def price_table(data, rows=24):
    """Share prices, with a linear model's estimate from two figures of each company."""
    table = pd.read_csv(data / "stocks" / "fundamentals-2016-07-07.csv")
    table = table[["Sector", "Earnings/Share", "Book Value", "Price"]].dropna()
    figures = table[["Earnings/Share", "Book Value"]]
    table["Predicted price"] = LinearRegression().fit(figures, table["Price"]).predict(figures).round(2)
    table["Explanation"] = [f"The company earned **${each:.2f}** a share." for each in figures.iloc[:, 0]]
    return table.head(rows)


def numeric_advice(researcher, data, rows=6):
    """Poursabzi-Sangdeh et al. (2021): a price as the prediction and as the answer."""
    content = price_table(data, rows).to_csv(index=False).encode()
    return Builder(researcher, "estimation").use("prices.csv", content).only_the_task()


def counterfactual(researcher, data, each=4):
    """Hase and Bansal (2020): an original and a changed case side by side, and questions while learning."""
    folder = data / "simulation-tests"
    built = Builder(researcher, "forward-simulation")
    built.use("text-learning.xlsx", (folder / "text-learning.xlsx").read_bytes())
    built.use("changed.xlsx", (folder / "text-counterfactual.xlsx").read_bytes(), use="test")
    ends = {"lowest": "Not at all", "highest": "Fully"}
    built.ask("second-learning", "scale", name="sense", text="Does this make sense?", **ends)
    for name in ("first-learning", "before", "second-learning", "after"):
        built.stage(name, per_participant=each)
    return built.save("classes", side_by_side="on")


def rating(researcher, data):
    """Wiegreffe et al. (2022): any questions about each explanation, without a class or a model."""
    cases = [
        {
            "input": f"Why is {thing} wet?",
            "explanations": {"short": "It is.", "long": f"*{thing}* holds water."},
        }
        for thing in ("rain", "fog", "dew", "mud")
    ]
    return Builder(researcher, "explanation-rating").use_cases(cases)


DESIGNS = (
    *(exam, fact_checking, stated_uncertainty, answers_with_sources, image_saliency),
    *(sessions, numeric_advice, counterfactual, rating),
)


def cognitive_forcing(researcher, data=None, wait=2, count=6):
    """Buçinca et al. (2021): advice at once, on request, after a wait or a first answer, or no model."""
    built = Builder(researcher, "cognitive-forcing").use_cases(made_up_cases(count)).only_the_task()
    built.save("condition", label="Alone", explanation="", shows_prediction=False, asks_first=False)
    return built.condition("after-a-wait", wait_seconds=wait).stage("test", trap_count=1)


def costs_and_benefits(researcher, data, count=8):
    """Vasconcelos et al. (2023): pictures in an easy and a hard set, each with its instructions and bonus."""
    pictures = dict(list(paintings_in(data).items())[:count])
    cases = [
        case | {"covariates": {"difficulty": ("easy", "hard")[2 * number // count], "owner": "Ada Lovelace"}}
        for number, case in enumerate(painting_cases(pictures))
    ]
    built = Builder(researcher, "advice").use_cases(cases).add_pictures(pictures).only_the_task()
    built.without_first_answer().stage("test", trap_count=0).pay(right_answer_bonus="0.05")
    built.save("arrangement", second_factor="item_set difficulty", who_sees_what="second")
    built.add_instructions("These paintings are hard, and pay more.", "none-hard", "map-hard")
    return built.condition("none-hard", bonus_percent=250).condition("map-hard", bonus_percent=250)


def rationales(researcher, data=None, count=6):
    """Sen et al. (2020): people mark their reasons, which are compared with a real model's attributions."""
    cases = [each.model_dump(mode="json", exclude={"stage"}) for each in REVIEWS.cases()[:count]]
    return Builder(researcher, "rationales").use_cases(cases).stage("test", trap_count=1)


def new_visualisation(researcher, data=None, count=4):
    """The shipped what-if display, against the same model's weights as bars."""
    built = Builder(researcher, "estimation").use_samples().only_the_task().without_first_answer()
    for _ in range(2):
        built.save("design", action="remove conditions 0")
    built.own_display(WHAT_IF, label="What if", explanation="linear model")
    return built.stage("test", per_participant=count, trap_count=0)
