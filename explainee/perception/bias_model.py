"""The part that word ratings add to an analysis: readers' biases, and the paper's model of them."""

from dataclasses import asdict, dataclass
from typing import Any

from explainee.analysis.model_blocks import size_chart
from explainee.correction import PerceptionModel
from explainee.perception.fitted import perception_model
from explainee.perception.report import answers, prose, sections
from explainee.perception.results import Results
from explainee.report.canvas import Chart
from explainee.report.content import Point, Section


@dataclass(eq=False, repr=False)
class BiasModel(Results):
    question = "What biases these readers?"

    def perception_model(self, display: str | None = None) -> PerceptionModel:
        return perception_model(self, display, seed=self.options.seed)

    def notes(self) -> list[str]:
        return [*self.ratings.notes, *super().notes(), *self.checks.notes]

    def headline(self) -> str:
        return answers.headline(self)

    def main_points(self) -> list[Point]:
        return [answers.bias_point(self, finding) for finding in answers.significant_biases(self)]

    def other_points(self) -> list[Point]:
        return answers.remarks(self)

    def chart(self) -> Chart | None:
        biases = [each for each in answers.of_reference(self) if each.is_bias]
        return size_chart(self, biases, "Bias in rating points")

    def sections(self) -> list[Section]:
        return sections.sections(self)

    def methods(self) -> list[str]:
        return prose.methods(self)

    def documents(self) -> dict[str, str]:
        return {"model.json": self.perception_model().model_dump_json() + "\n"} if self.is_reported else {}

    def summary(self, shared: dict[str, Any]) -> dict[str, Any]:
        if not self.is_reported:
            return shared
        checks = self.checks
        comparisons = [
            {
                "covariate": each.other.covariate,
                "display": each.other.condition,
                "outcome": each.outcome if each.other.is_bias else None,
                "stretches": each.stretches,
            }
            for each in self.comparisons
        ]
        terms = [_record(term, without="by") for term in self.frame.terms]
        return super().summary(shared) | {
            "format": "explainee-fit",
            "model": self.frame.model,
            "exclusions": [_record(each, without="subject") for each in self.exclusions],
            "scale_points": self.frame.scale_points.tolist(),
            "findings": [_record(finding, without="is_bias") for finding in self.findings],
            "comparisons": comparisons,
            "stability": checks.stability and {term: checks.verdict(term) for term in self.estimate.terms},
            "validation": checks.validation and _record(checks.validation, without="rival"),
            "specification": asdict(self.settings) | {"seed": self.options.seed, "terms": terms},
        }


def _record(instance: Any, *, without: str) -> dict[str, Any]:
    """Return a dataclass as fit.json has it, where a condition is called a display."""
    fields = asdict(instance).items()
    return {"display" if name == "condition" else name: value for name, value in fields if name != without}
