"""What a study's questionnaires add to its report: demographics, scale scores and their reliability."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from explainee.analysis.questionnaires import distributions, scales
from explainee.analysis.questionnaires.groups import by_only_condition, read_blocks, read_participants
from explainee.design.questions import Question, scale_scores
from explainee.files import Source, csv_text, read_table
from explainee.report.content import Section, Text


@dataclass(frozen=True)
class QuestionnaireSummary:
    sections: Sequence[Section] = ()
    files: dict[str, bytes] = field(default_factory=dict)
    """demographics.csv, scales.csv and questions.csv, each if the study has such questions."""
    sample_sentences: str = ""
    """The demographics, for a paper's methods section."""


def summarise_questionnaires(
    participants: Source,
    ratings: Source,
    *,
    once: Sequence[Question],
    by_block: Sequence[Question],
    conditions: Mapping[str, str],
    condition_column: str = "condition",
) -> QuestionnaireSummary:
    """Describe the answers of those who have no `exclusion_reason`. Nothing is tested here.

    Args:
        participants: A study's participants export.
        ratings: Its ratings export, where a block's answers stand in each row of the block.
        once: The questions that each participant was asked once.
        by_block: Those that were asked after each block.
        conditions: Each condition's label by its key, in the order in which they are reported.
        condition_column: The column of `ratings` that holds those keys.
    """
    if not (once or by_block):
        return QuestionnaireSummary()
    people = read_table(participants, required=["worker_id"])
    trials = read_table(ratings, required=["worker_id", condition_column])
    everyone = read_participants(people, once)
    blocks = read_blocks(trials, by_block, conditions, condition_column)
    split = [everyone, *by_only_condition(everyone, trials, conditions, condition_column)]

    scores = scales.score_all(scale_scores(list(once)), split)
    scores += scales.score_all(scale_scores(list(by_block)), blocks)
    demographics = distributions.describe_all([each for each in once if each.demographic], [everyone])
    others = distributions.describe_all([each for each in _unscored(once) if not each.demographic], split)
    others += distributions.describe_all(_unscored(by_block), blocks)

    tables = {
        "demographics.csv": distributions.table(demographics).drop(columns=["condition", "stage"]),
        "scales.csv": scales.table(scores),
        "questions.csv": distributions.table(others),
    }
    files = {
        name: csv_text(table.assign(simulated=people.is_simulated())).encode()
        for name, table in tables.items()
        if len(table)
    }
    sections = []
    if demographics:
        grid = distributions.grid("demographics", "Demographics of the analysed participants", demographics)
        sections.append(Section("sample", "Who took part", [grid, Text(distributions.KEY, "aside")]))
    if scores:
        sections.append(scales.section(scores))
    if others:
        grid = distributions.grid("other-questions", "Answers to questions outside any scale", others)
        sections.append(Section("questions", "Other questions", [grid, Text(distributions.KEY, "aside")]))
    return QuestionnaireSummary(sections, files, distributions.sentences(demographics))


def _unscored(questions: Sequence[Question]) -> list[Question]:
    return [question for question in questions if not getattr(question, "score", None)]
