"""The fixed words of the participants' pages. A study can override each, by its name."""

from collections.abc import Mapping
from functools import cache

from django.conf import global_settings, settings
from django.utils import translation
from django.utils.translation import gettext_noop as _

PHRASES = {
    "agree": _("I agree and want to take part"),
    "decline": _("I do not agree"),
    "version": _("Version"),
    "continue": _("Continue"),
    "start": _("Start"),
    "next": _("Next"),
    "progress": _("Progress"),
    "keys": _("You can also use the number keys and Enter."),
    "comment": _("Add a comment (optional)"),
    "offline": _("Your answer has not been saved yet. We keep trying: please leave this page open."),
    "unanswered": _("Please choose an answer first."),
    "needs_script": _("This study needs JavaScript. Please switch it on and reload the page."),
    "screen": _("A short check"),
    "plates": _("Type the digit that you see in each disc. If you see none, leave the box empty."),
    "plate": _("Digit in disc"),
    "narrow": _("This window is too narrow for the study. If you can, make it wider before you continue."),
    "code": _("Your completion code"),
    "leave": _("Return to the platform"),
    "submit": _("Submit the task"),
    "withdraw": _("Withdraw from the study"),
    "withdraw_question": _(
        "If you withdraw, all your answers and comments are deleted. This cannot be undone."
    ),
    "withdraw_confirm": _("Withdraw and delete my answers"),
    "back": _("Go back"),
    "preview": _("Preview: a shortened run. Nothing that you enter counts."),
    "simulated": _("This study holds simulated participants. Nothing that you enter counts as real data."),
    "accept_first": _("This is a preview. Accept the task to begin."),
    "declined": _("You chose not to take part. Thank you for your time."),
    "screened_out": _(
        "Unfortunately this study does not suit your screen or colour vision. Thank you for your time."
    ),
    "turned_away": _("Unfortunately there is no place left in this study. Thank you for your interest."),
    "full": _("All places in this study are taken at the moment. Thank you for your interest."),
    "not_open": _("This study is not open at the moment. Please try again later."),
    "busy": _("Many people are taking part at the moment. Please open this link again in a few minutes."),
    "closed": _("This study has ended. Thank you for your interest."),
    "took_earlier_study": _(
        "You took part in a related study, so you cannot take part in this one. Thank you."
    ),
    "withdrawn": _("You have withdrawn, and your answers have been deleted."),
    "erased": _("Your data has been deleted."),
    "bad_link": _("This link is not valid. Please check that it was copied whole."),
    "too_many": _("There are too many requests from your address. Please try again in a minute."),
    "reconsider": _("Back to the consent form"),
    "incomplete": _("Please answer the marked question first."),
    "example": _("Example"),
    "prediction": _("The model's prediction"),
    "confidence": _("The model's confidence"),
    "truth": _("The true answer"),
    "explanation": _("Explanation"),
    "factor": _("Factor"),
    "in_favour": _("For the prediction"),
    "against": _("Against the prediction"),
    "less_important": _("Less important"),
    "more_important": _("More important"),
    "first_answer": _("Your first answer"),
    "your_answer": _("Your answer"),
    "right_answer": _("The right answer"),
    "was_right": _("That was right."),
    "was_wrong": _("That was not right."),
    "check": _("Before you go on"),
    "attempt": _("Attempt {number} of {total}"),
    "check_again": _("At least one answer was wrong. Here are the instructions again."),
    "failed_check": _(
        "Unfortunately your answers do not match the instructions, so the study ends here. Thank you "
        "for your time."
    ),
    "screen_out_pay": _("You will be paid {amount} for your time."),
    "bonus": _("You earn a bonus of {amount} for each right answer in the main task."),
    "practice": _("Practice"),
    "loading": _("The pictures have not loaded yet. We keep trying: please leave this page open."),
    "clear": _("Clear this answer"),
    "not_a_number": _("We cannot read this as a number. Please type it in digits, without words or units."),
    "not_whole": _("Please type a whole number."),
    "out_of_range": _("Please type a number from {minimum} to {maximum}."),
    "which_number": _("Which number do you mean?"),
    "between": _("{number} (between {low} and {high})"),
    "picture": _("Picture"),
    "enlarge": _("Enlarge the picture"),
    "close": _("Close"),
    "raises": _("Raises the prediction"),
    "lowers": _("Lowers the prediction"),
    "closeness_bonus": _(
        "You earn a bonus of up to {amount} for each final answer in the main task. The closer it is to the "
        "truth, the more you earn."
    ),
    "case_bonus": _("Bonus for this case: up to {amount}"),
    "events_recorded": _(
        "We also record, with the times, what you open, enlarge, follow or change on the study's pages, "
        "and when you copy, paste or leave this tab. We record neither your keystrokes nor the text that "
        "you copy."
    ),
    "show_advice": _("Show the model's advice"),
    "until_advice": _("Seconds until the model's advice appears: {seconds}"),
    "until_answer": _("Seconds until you can go on: {seconds}"),
    "until_end": _("Seconds left: {seconds}"),
    "time_is_up": _("The time for this screen is up. Please go on when you are ready."),
    "how_to_highlight": _(
        "Click or tap words, or drag across them. With a keyboard, use the arrow keys and the space bar."
    ),
    "own_display": _("Interactive display"),
    "display_failed": _("This part could not be shown. Please answer as well as you can without it."),
}
FOR_THE_SCRIPT = ("clear", "not_a_number", "not_whole", "out_of_range", "which_number", "between", "close")
"""The phrases that the scripts in static/annotation put on the page."""
LANGUAGE_NAMES = dict(settings.LANGUAGES) | {
    code: str(name) for code, name in global_settings.LANGUAGES if code != "zh-hans"
}
"""Those that ship come first. A study file can name any other."""


def language_name(code: str) -> str:
    return LANGUAGE_NAMES.get(code, code)


def is_shipped(language: str) -> bool:
    return language.partition("-")[0] in dict(settings.LANGUAGES)


@cache
def shipped_phrases(language: str) -> Mapping[str, str]:
    """In English, where the language does not ship."""
    with translation.override(language if is_shipped(language) else "en"):
        return {name: translation.gettext(text) for name, text in PHRASES.items()}
