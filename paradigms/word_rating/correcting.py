"""The corrected scores of a study's trials: for the average reader, or for the participant."""

from collections.abc import Sequence

from explainee.correction.evidence import Setting, correct_with_care, is_too_long
from explainee.correction.model import shipped_model
from explainee.correction.personal import Person
from explainee.correction.readers import COEFFICIENTS, Population
from explainee.design.questions import Answer
from explainee.text import LANGUAGES
from paradigms.word_rating.data import DECIMALS, SentenceData, ShownSentence, WordRatingSettings
from studies.material import TypedItem
from studies.task import Planned, TrialView

WordTrial = TrialView[SentenceData, ShownSentence]


def correct_for_anyone(
    settings: WordRatingSettings,
    population: Population,
    trials: Sequence[tuple[Planned[SentenceData], ShownSentence]],
    midway: int,
) -> None:
    """All at once, which is far quicker than one by one. A trap counts as the trial `midway`."""
    model = settings.perception_model
    assert model
    indices = [trial.slot.display_index for trial, _ in trials]
    corrections = correct_with_care(
        model,
        [trial.item.data.covariates for trial, _ in trials],
        [shown.sizes for _, shown in trials],
        [Setting(is_long=settings.cautious and is_too_long(model, len(shown.tokens))) for _, shown in trials],
        display_indices=[midway if index is None else index for index in indices],
        reference=settings.reference,
        readers=population if settings.only_where_it_helps else None,
    )
    for (trial, shown), correction in zip(trials, corrections, strict=True):
        shown.corrected = _rounded(correction.corrected)
        shown.awaits_calibration = True if trial.screen.condition.is_personal else None


def calibration_words(
    population: Population, items: Sequence[TypedItem[SentenceData]], count: int
) -> dict[int, int]:
    """The token to ask about, by its item's key."""
    sentences = [population.rows(item.data.covariates, [0.5] * len(item.data.tokens)) for item in items]
    chosen = population.most_telling(sentences, count) if items else {}
    return {items[number].pk: token for number, token in chosen.items()}


def correct_for_participant(
    population: Population, trials: Sequence[WordTrial], calibration: Sequence[tuple[WordTrial, Answer]]
) -> list[ShownSentence]:
    words = [trial.item.data.covariates[trial.shown.target] for trial, _ in calibration]
    rows = population.rows(words, [trial.shown.saliency for trial, _ in calibration])
    belief = population.after(rows, [float(str(answer["rating"] or 0)) for _, answer in calibration])
    person = Person(population, belief, len(calibration))
    reader = dict(zip(COEFFICIENTS, _rounded(belief.mean.tolist()), strict=True))
    fitted = []
    for trial in trials:
        setting = Setting(is_long=len(trial.shown.tokens) > population.longest_sentence)
        corrected = person.correct(trial.item.data.covariates, trial.shown.sizes, setting).corrected
        changes = {"corrected": _rounded(corrected), "reader": reader, "awaits_calibration": None}
        fitted.append(trial.shown.model_copy(update=changes))
    return fitted


def describe_correction(settings: WordRatingSettings, language: str) -> str:
    model = settings.perception_model
    assert model
    ratings = f"{model.origin.get('n_used', 'the')} ratings of an earlier study"
    if language in LANGUAGES and model.origin == shipped_model(language, "paper").origin:
        ratings = "the ratings that they published"
    elif language in LANGUAGES and model.origin == shipped_model(language).origin:
        ratings = "those of their readers who followed the colours, with the terms that predict new readers"
    text = (
        "Heatmaps were corrected for each trial by the algorithm of Schuff et al. (2022), with the"
        f" “{settings.reference}” reference context and a perception model fitted on {ratings}."
    )
    if settings.only_where_it_helps:
        text += (
            " A word kept its original colour unless its correction was expected to raise the rank"
            " correlation of those readers' ratings with the scores, and the strongest word stayed the"
            " strongest."
        )
    return text


PERSONAL_METHOD = (
    "In calibration, everyone rated plain heatmaps with random scores, on words chosen to tell the biases "
    "apart. Personal correction estimated each participant's slopes on word length, word frequency, sentence "
    "length and position from those ratings, by Bayesian linear regression with the readers of Schuff et al. "
    "(2022) as the prior, and shifted the colours against them."
)


def _rounded(values: Sequence[float]) -> list[float]:
    return [round(value, DECIMALS) for value in values]
