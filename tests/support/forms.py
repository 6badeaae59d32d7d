"""The admin panel's forms, as a browser holds and sends them."""

from bs4 import BeautifulSoup


class Tab:
    """A page that stays as it was loaded until its form is sent."""

    def __init__(self, client, address, selector="form:has([name=seen])"):
        self.client = client
        self.address = address
        self.selector = selector
        self._load(client.get(address))

    def _load(self, response):
        self.page = BeautifulSoup(response.text, "html.parser")
        self.text = self.page.get_text(" ")
        form = self.page.select_one(self.selector)
        self.values = values_of(form) if form else {}

    def send(self, **edits):
        """Press the form's button, and show the page that this leads to."""
        self.response = self.client.post(self.address, self.values | edits, follow=True)
        self._load(self.response)
        return self


def values_of(form):
    values = {}
    for field in form.select("input[name], textarea[name], select[name]"):
        is_unticked = field.get("type") in ("checkbox", "radio") and not field.has_attr("checked")
        if is_unticked or field.has_attr("disabled") or field.get("type") in ("file", "submit"):
            continue
        if field.name == "textarea":
            value = field.text.lstrip("\n").replace("\r\n", "\n").replace("\n", "\r\n")
        elif field.name == "select":
            value = (field.select_one("option[selected]") or field.option)["value"]
        else:
            value = field.get("value", "on" if field.get("type") == "checkbox" else "")
        values.setdefault(field["name"], []).append(value)
    return values
