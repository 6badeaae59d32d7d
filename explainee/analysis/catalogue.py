"""What each kind of study measures. To add a measure, add it here, and nowhere else."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from explainee.analysis.measure import Measure


@dataclass(frozen=True)
class MeasureSet:
    """The measures of one kind of study, and how its report speaks of them."""

    measures: tuple[Measure, ...] = ()
    """The main one is first. The study's further questions and the time follow them."""
    question: str = "Do the conditions differ?"
    answer_noun: str = "answer"
    recognised_by: tuple[str, ...] = ()
    """The columns that tell such a study's table."""
    classes: tuple[str, ...] = ()
    """The columns that hold classes. All others hold numbers."""
    ranges: tuple[tuple[str, float, float], ...] = ()
    """Columns whose formulas hold only between a least and a greatest value."""
    on_request: tuple[Measure, ...] = ()
    """Further measures, which can be named as the outcome."""
    method: str = ""
    credit: str = ""


TIME = Measure(
    "seconds",
    "the time for an answer",
    "the mean number of seconds for an answer, where a break counts as at most ten times the median",
    "clip(completion_time_ms, 0, 10 * median(completion_time_ms)) / 1000",
    "mean",
    is_adjusted=False,
)

OF_EVENTS = {
    "advice_opened": Measure(
        "advice_opened",
        "the share of opened advice",
        "the share of cases in which people ask for the advice",
        "advice_opened",
        needs=("advice on request",),
        can_simulate=False,
    ),
    "followed_link": Measure(
        "followed_link",
        "following links",
        "the share of cases with a link in which people follow one",
        "where(followed_link, shows_link)",
        can_simulate=False,
    ),
    "timed_out": Measure(
        "timed_out",
        "running out of time",
        "the share of cases in which the time runs out",
        "timed_out",
        needs=("time limit",),
        can_simulate=False,
    ),
}
"""What any kind of study can measure from its events, by the column that it then exports."""

# Advice. A condition with advice may have a stage without, whose answers are given alone.
_COUNTS_AS_FINAL = "same(advised, max_in_condition(advised))"
ACCURACY_ALONE = Measure(
    "accuracy_alone",
    "accuracy without advice",
    "the share of right answers before any advice",
    "first_of(same(first_answer, truth), where(same(final_answer, truth), 1 - advised))",
)
MODEL_ACCURACY = Measure(
    "model_accuracy",
    "the model's accuracy",
    "the share of right predictions",
    f"where(same(prediction, truth), same(final_answer, final_answer) * {_COUNTS_AS_FINAL})",
)
FINAL_ACCURACY = Measure(
    "accuracy",
    "accuracy",
    "the share of right final answers",
    f"where(same(final_answer, truth), {_COUNTS_AS_FINAL})",
    baselines=(ACCURACY_ALONE, MODEL_ACCURACY),
    usual_level=0.7,
)
ACCURACY_GAIN = Measure(
    "accuracy_gain",
    "the gain from advice",
    "the gain in right answers over deciding alone",
    "where(same(final_answer, truth), advised)",
    minus=ACCURACY_ALONE,
    needs=("advice", "answer alone"),
    can_simulate=False,
)
ADVICE = MeasureSet(
    (
        FINAL_ACCURACY,
        ACCURACY_GAIN,
        Measure(
            "followed_wrong_advice",
            "over-reliance",
            "the share of wrong advice that is followed",
            "where(same(final_answer, prediction), advised)",
            among="1 - same(prediction, truth)",
            needs=("advice",),
        ),
        Measure(
            "rejected_right_advice",
            "under-reliance",
            "the share of right advice that is rejected",
            "where(1 - same(final_answer, prediction), advised)",
            among="same(prediction, truth)",
            needs=("advice",),
            usual_level=0.25,
        ),
        Measure(
            "switched",
            "the share of changed answers",
            "the share of answers that are changed after the advice",
            "where(1 - same(final_answer, first_answer), advised)",
            needs=("advice", "first answer"),
            usual_level=0.2,
        ),
        Measure(
            "switched_to_model",
            "switching to the model",
            "the share of disagreements in which people switch to the model",
            "where(same(final_answer, prediction), advised * (1 - same(first_answer, prediction)))",
            needs=("advice", "first answer"),
            can_simulate=False,
        ),
    ),
    "Did the explanations help people to use the model's advice?",
    "decision",
    recognised_by=("final_answer", "truth", "prediction"),
    classes=("final_answer", "first_answer", "truth", "prediction"),
)

ESTIMATION = MeasureSet(
    (
        Measure(
            "absolute_error",
            "the absolute error",
            "the mean distance of the final answers from the true values",
            f"where(abs(final_answer - truth), {_COUNTS_AS_FINAL})",
            "mean",
            baselines=(
                Measure(
                    "error_alone",
                    "the absolute error without advice",
                    "that of the answers before any advice",
                    "first_of(abs(first_answer - truth), where(abs(final_answer - truth), 1 - advised))",
                    "mean",
                ),
                Measure(
                    "model_error",
                    "the model's absolute error",
                    "that of the predictions",
                    "abs(prediction - truth)",
                    "mean",
                ),
            ),
        ),
        Measure(
            "deviation",
            "the deviation from the advice",
            "the mean distance of the final answers from the predictions",
            "where(abs(final_answer - prediction), advised)",
            "mean",
            needs=("advice",),
        ),
        Measure(
            "weight_of_advice",
            "the weight of advice",
            "how far people move from their first answer to the prediction, from 0 to 1",
            "where(clip((final_answer - first_answer) / (prediction - first_answer), 0, 1), advised)",
            "mean",
            needs=("advice", "first answer"),
            span=1,
        ),
    ),
    "How did people use the model's advice?",
    "estimate",
)

_GUESSED_BEFORE = Measure(
    "accuracy_before",
    "accuracy before the explanations",
    "the share of right guesses in the test before any explanation",
    "where(guess_right, is_before)",
)
FORWARD_SIMULATION = MeasureSet(
    (
        Measure(
            "accuracy_change",
            "the gain in accuracy",
            "the change in the share of right guesses, from before the explanations to after",
            "where(guess_right, 1 - is_before)",
            minus=_GUESSED_BEFORE,
            needs=("test before",),
        ),
        Measure(
            "accuracy",
            "accuracy",
            "the share of right guesses, leaving out any test before the explanations",
            "where(guess_right, 1 - is_before)",
            baselines=(_GUESSED_BEFORE,),
        ),
    ),
    "Did the explanations help people to guess what the model says?",
    recognised_by=("guess_right",),
    method="A guess is right if it equals the model's prediction, whatever the true class.",
    credit="The design follows Hase and Bansal (2020), “Evaluating Explainable AI: Which Algorithmic "
    "Explanations Help Users Predict Model Behavior?”.",
)

# Each choice has two rows, one for either side.
WIN_SHARE = Measure(
    "win_share",
    "the share of wins",
    "the share of all its choices in which an explanation is preferred",
    "won",
    is_compared=False,
)
HEAD_TO_HEAD = Measure(
    "head_to_head",
    "preference",
    "which of two explanations people choose when they see both",
    "2 * won - 1",
    "head to head",
    claim="People preferred [{reference} to {others}|{others} to {reference}]",
)
PREFERENCE = MeasureSet(
    (HEAD_TO_HEAD, WIN_SHARE),
    "Which explanation do people prefer?",
    "choice",
    recognised_by=("preferred", "left", "right"),
    on_request=(
        Measure(
            "left_preferred",
            "the share of wins on the left",
            "the share of choices in which the row's condition, which stood on the left, was preferred",
            "where(won, on_left)",
        ),
    ),
    method="Two conditions are compared on the difference between their shares of the choices between them. "
    "The ranking is a Bradley–Terry model in which each condition also draws once with one of strength 0, "
    "which keeps strengths finite.",
)

_ADVICE_IS_RIGHT = "same(advised_to_act, should_act)"
_DECIDED_RIGHTLY = Measure(
    "accuracy",
    "accuracy",
    "the share of right decisions",
    "same(acted, should_act)",
    baselines=(
        Measure("base_rate", "the accuracy of always acting", "the base rate", "should_act"),
        Measure(
            "follower_accuracy",
            "the accuracy of always following the model",
            "the share of advice that leads to the right decision",
            _ADVICE_IS_RIGHT,
        ),
        replace(MODEL_ACCURACY, formula="same(prediction, outcome)"),
    ),
)
DECISION = MeasureSet(
    (
        _DECIDED_RIGHTLY,
        Measure(
            "precision",
            "precision",
            "how often people are right when they act",
            "where(acted * should_act, acted)",
            can_simulate=False,
        ),
        Measure(
            "recall",
            "recall",
            "the share of cases on which acting is right in which people act",
            "acted",
            among="should_act",
        ),
        Measure(
            "f1",
            "the F1 score",
            "the harmonic mean of precision and recall",
            "acted * should_act",
            weight="acted + should_act",
            can_simulate=False,
        ),
        Measure(
            "mean_return",
            "the mean return",
            "what a decision earns on average",
            "acted * return_if_acted",
            "mean",
            baselines=(
                Measure("always_act_return", "the return of always acting", "", "return_if_acted", "mean"),
                Measure(
                    "model_return",
                    "the return of always following the model",
                    "",
                    "advised_to_act * return_if_acted",
                    "mean",
                ),
            ),
        ),
        Measure(
            "agreement",
            "agreement with the model",
            "the share of decisions that agree with the model",
            "same(acted, advised_to_act)",
            usual_level=0.75,
        ),
        Measure(
            "followed_right_advice",
            "following right advice",
            "the share of right advice that is followed",
            "same(acted, advised_to_act)",
            among=_ADVICE_IS_RIGHT,
            usual_level=0.75,
        ),
        Measure(
            "rejected_wrong_advice",
            "rejecting wrong advice",
            "the share of wrong advice that is rejected",
            "1 - same(acted, advised_to_act)",
            among=f"1 - {_ADVICE_IS_RIGHT}",
            usual_level=0.35,
        ),
        Measure(
            "helpfulness",
            "helpfulness",
            "the share of cases in which people feel helped",
            "helped",
            usual_level=0.5,
        ),
        Measure(
            "satisfaction",
            "satisfaction",
            "the mean rating of the information, from 1 to 5",
            "satisfaction",
            "mean",
            span=4,
        ),
    ),
    "Did the justifications help?",
    "decision",
    recognised_by=("acted", "should_act"),
    classes=("prediction", "outcome"),
    on_request=(replace(_DECIDED_RIGHTLY, key="acted_right", baselines=()),),
    method="Accuracy, precision, recall and F1 compare each decision with what really happened, whatever the "
    "model said. Acting is the positive class, and not acting returns 0.",
    credit="The design follows Biran and McKeown (2017), “Human-Centric Justification of Machine Learning "
    "Predictions”.",
)

TRACKING = Measure(
    "tracking",
    "tracking",
    "how closely a person's ratings follow the scores: their rank correlation, which is 1 at best",
    "human_importance_rating",
    "tracking",
    against="saliency",
    by_participant=True,
    claim="People read the scores [less|more] accurately with {others} than with {reference}",
    usual_level=0.81,
    published_sds=(0.11, 0.17),
)
RATING = Measure(
    "rating",
    "the mean rating",
    "the rating of a word's importance, for words that are alike in all covariates",
    "human_importance_rating",
    "mean",
    span=6,
    published_sds=(0.28, 0.42, 0, 0.37, 1.15),
)
WORD_RATING = MeasureSet(
    (TRACKING, RATING),
    "How do people read the scores?",
    "rating",
    recognised_by=("human_importance_rating", "saliency"),
    credit="Schuff, Jacovi, Adel, Goldberg and Vu (2022), “Human Interpretation of Saliency-based "
    "Explanation Over Text”.",
)

_CALLED_FOR = "(1 + 6 * saliency)"
READING_ERROR = Measure(
    "reading_error",
    "the reading error",
    "how far the ratings lie from what the scores call for",
    f"abs(human_importance_rating - {_CALLED_FOR})",
    "mean",
    baselines=(
        Measure("error_of_middle", "the error of always answering 4", "", f"abs(4 - {_CALLED_FOR})", "mean"),
    ),
    span=6,
    published_sds=(0.28, 0.44, 0.34, 0.38, 1.06),
)
HEATMAP_VARIANTS = MeasureSet(
    (
        TRACKING,
        READING_ERROR,
        replace(
            RATING,
            key="human_importance_rating",
            definition="the mean rating of a word's importance",
            baselines=(
                Measure("faithful_rating", "the rating that the scores call for", "", _CALLED_FOR, "mean"),
            ),
            published_sds=(0.27, 0.40, 0.84, 0.44, 1.69),
        ),
    ),
    "Which variant do people read best?",
    "rating",
    ranges=(("human_importance_rating", 1, 7), ("saliency", 0, 1)),
    method="A score of size s, from 0 to 1, calls for the rating 1 + 6s. The reading error is measured "
    "against the score itself, so a variant that hides weak scores is charged for them, and signs do not "
    "count. Where conditions show different sets of scores, a lower error may only mean that one set is "
    "easier to read.",
)


def probability_measures(stated: str, happened: str, prefix: str, about: str) -> list[Measure]:
    """Return the scores of a probability, given the columns of the answer and of its event."""
    return [
        Measure(
            f"{prefix}brier_score",
            f"the Brier score{about}",
            "the mean squared distance of the stated probability from what happened, so 0 is best",
            f"({stated} - {happened}) ** 2",
            "mean",
            span=1,
        ),
        Measure(
            f"{prefix}discrimination",
            f"discrimination{about}",
            "how much higher the stated probability is where the event holds than where it does not",
            f"where({stated}, {happened})",
            "mean",
            minus=Measure(
                f"{prefix}probability_where_not", "", "", f"where({stated}, 1 - {happened})", "mean"
            ),
            can_simulate=False,
        ),
    ]


RATIONALES = MeasureSet(question="Which words do people give as their reasons?", answer_noun="rationale")


def highlight_measures(
    number: int, share_column: str, attributions: Mapping[str, str], about: str
) -> list[Measure]:
    """Return the agreement of one question's marks with each attribution, and the share that is marked."""
    agreements = [
        Measure(
            column,
            f"the agreement with “{name}”{about}",
            "the chance that a marked word has a larger score than an unmarked one, where 0.5 is no "
            "agreement",
            f"agreement_{number}_{place}",
            "mean",
            span=1,
            can_simulate=False,
        )
        for place, (name, column) in enumerate(attributions.items(), start=1)
    ]
    share = Measure(
        share_column, f"the share of marked words{about}", "", f"marked_{number}", can_simulate=False
    )
    return [*agreements, share]


MEASURE_SETS = {
    "advice": ADVICE,
    "estimation": ESTIMATION,
    "forward-simulation": FORWARD_SIMULATION,
    "preference": PREFERENCE,
    "rationales": RATIONALES,
    "decision": DECISION,
    "word-rating": WORD_RATING,
    "heatmap-variants": HEATMAP_VARIANTS,
}
"""By the name of the kind of study. Any other kind has only its questions and the time."""
