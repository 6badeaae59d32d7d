"""A number that a researcher types is not changed in silence."""

from studies.models import Study


def test_a_decimal_comma_does_not_make_a_rule_ten_times_as_strict(live, page):
    study = live.make_study(launch=False)
    live.log_in(page)
    page.goto(live.url + study.page_url("settings"))
    box = page.locator("[name=min_median_seconds]")
    box.clear()
    box.press_sequentially("1,5")
    box.press("Enter")
    page.get_by_text("Enter a number").wait_for()
    assert Study.objects.get(pk=study.pk).min_median_seconds == 1
