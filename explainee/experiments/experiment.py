"""What the analyses of forward simulation, advice and preference share."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from explainee.comparison.analysis import ConditionComparison
from explainee.comparison.script import RAddition
from explainee.report.content import Text
from explainee.wording import listed

READING_ADVICE = (
    "“Clear” means that Holm's p is below 0.05. The headline rests on the task's main measure "
    "alone. Each further measure, and each effect of a factor, is adjusted on its own, so among many of "
    "them a clear difference can be chance."
)


class Experiment(ConditionComparison):
    """A task's own measures come first, and the study's further questions follow them."""

    def own_notes(self) -> list[str]:
        empty = [key for key in self.design.conditions if key not in self.specification.conditions]
        return [f"There are no usable answers in {self.named(empty)}."] if empty else []

    def reading_advice(self) -> list[Text]:
        return [Text(READING_ADVICE, "aside")]

    def named(self, keys: Sequence[str]) -> str:
        return listed(f"“{self.design.conditions[key]}”" for key in keys)

    def r_parts(self, vectors: Mapping[str, Sequence[str]], derivation: str, tests: str = "") -> RAddition:
        """`derivation` and `tests` are the names of R files in this folder."""
        return RAddition(vectors, _code(derivation), _code(tests) if tests else "")


def _code(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
