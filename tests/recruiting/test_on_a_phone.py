from tests.support.platforms.market import sync


def test_no_page_of_a_paid_study_scrolls_sideways(prolific, researcher, panel, page):
    study = prolific.launch(researcher, places=3)
    prolific.complete(study, "A1", comment="Fine")
    prolific.complete_carelessly(study, "A2")
    sync(study)

    def from_the_panel(route):
        # The study is stored only in this test's transaction, so this needs the test's own connection.
        reply = panel.get(route.request.url.removeprefix("http://localhost"))
        route.fulfill(status=reply.status_code, content_type=reply["Content-Type"], body=reply.getvalue())

    page.route("**/*", from_the_panel)
    page.set_viewport_size({"width": 360, "height": 640})
    for name in ("participants", "pay", "review", "overview", "comments", "log", "settings", "recruiting"):
        assert page.goto(f"http://localhost{study.page_url(name)}").status == 200
        assert page.get_by_role("heading", level=1).is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360, name
