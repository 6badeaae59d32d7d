"""What frames a participant's screens: the heading of practice, and the direction of a researcher's texts."""

from annotation.services.rendering import trial_html
from recruiting.services import lifecycle
from studies.registry import task_of
from tests.support.items import draft_of, made_up_cases
from tests.support.studies import Visitor, fill_blanks


def test_every_screen_of_practice_and_no_other_is_headed_practice(researcher):
    cases = made_up_cases(8)
    cases[0]["stage"] = "practice"
    study = draft_of(researcher, "advice", cases)
    lifecycle.launch(fill_blanks(study), researcher)
    trials = Visitor(study).begin().participant.trials.order_by("position")
    headed = [trial.role for trial in trials if ">Practice</h2>" in trial_html(task_of(study), trial)]
    assert headed == ["first_answer", "practice", "feedback"]


def test_an_english_text_in_an_arabic_study_runs_from_the_left_and_a_mixed_one_follows_the_page(make_study):
    texts = {"consent": "Will you take part?", "instructions": "LIME طريقة للشرح"}
    visitor = Visitor(make_study(language="ar", phrases={"events_recorded": "We record events."}, **texts))
    assert '<div class="prose" dir="ltr"><p>Will you' in visitor.page()
    visitor.press("agree", version=1)
    assert '<div class="prose"><p>LIME' in visitor.page() and 'lang="ar" dir="rtl"' in visitor.page()
