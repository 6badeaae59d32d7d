"""A participant's steps in a real browser. `page` may be a frame."""

from axe_playwright_python.sync_playwright import Axe

LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 640}


def begin(page, link=None):
    if link:
        page.goto(link)
    page.locator("button[value=agree]").click()
    page.locator("button[value=start]").click()
    return trial_position(page)


def trial_position(page, after=-1):
    """Wait for a trial later than `after` to be painted. None once the trials are over."""
    page.locator(f"#trials.ready:not([aria-busy]):not([data-position='{after}']), .sheet-end").wait_for()
    form = page.locator("#trials")
    return int(form.get_attribute("data-position")) if form.count() else None


def rate(page, rating=None):
    """Answer a word-rating trial by keyboard, obeying a trap. Returns the next position."""
    position, question = trial_position(page), page.locator("legend").inner_text()
    trap = question.startswith(("To show", "Um zu zeigen"))
    digit = [word.strip(".") for word in question.split() if word.strip(".") in list("1234567")]
    page.locator("#trial").press(digit[0] if trap else str(rating or position % 7 + 1))
    page.locator("#trial").press("Enter")
    return trial_position(page, after=position)


def rate_all(page):
    while rate(page) is not None:
        pass


def serious_faults(page):
    violations = Axe().run(page).response["violations"]
    return [
        (found["id"], found["nodes"][0]["html"])
        for found in violations
        if found["impact"] in ("serious", "critical")
    ]
