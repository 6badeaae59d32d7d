"""The page on which a researcher says who runs their studies, and what becomes of the data."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

from studies.admin.pages import render_admin, researcher_of
from studies.forms import GuardedModelForm
from studies.models import Lab

INTRO = (
    "These details fill the blanks in the consent text of each study that you own, and stand in its ethics "
    "pack. Write them in the participants' language. A study keeps what it was launched with. To say "
    "something else in one study, type over the blank under its Settings."
)


class LabForm(GuardedModelForm):
    class Meta:
        model = Lab
        fields = Lab.DETAILS


def lab(request: HttpRequest) -> HttpResponse:
    researcher = researcher_of(request)
    stored = Lab.objects.filter(researcher=researcher).first() or Lab(researcher=researcher)
    form = LabForm(request.POST or None, instance=stored)
    if not form.is_valid():
        return render_admin(request, "studies/form.html", "Your lab", form=form, intro=INTRO, submit="Save")
    form.save()
    messages.success(request, "Your lab's details were saved.")
    following = request.GET.get("next", "")
    is_ours = following.startswith("/") and url_has_allowed_host_and_scheme(following, allowed_hosts=None)
    return redirect(following if is_ours else request.path)
