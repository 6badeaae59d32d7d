"""What a word-rating study adds to the admin panel: the follow-up, and interim curves."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from paradigms.word_rating import follow_up, interim
from paradigms.word_rating.biases import Biases
from studies.admin.pages import PANELS, researcher_of, study_page
from studies.models import Job, Study
from studies.models.job import REPORT


def _is_running(study: Study) -> bool:
    return study.kind == Biases.kind and not study.is_draft


@study_page("follow-up", when=_is_running)
@require_POST
def make_follow_up(request: HttpRequest, study: Study) -> HttpResponse:
    number = request.POST.get("fit", "")
    fits = study.jobs.filter(kind=REPORT, state=Job.State.FINISHED)
    fit = get_object_or_404(fits, pk=int(number) if number.isdecimal() else 0)
    draft = follow_up.create_follow_up(study, fit, researcher_of(request))
    messages.success(
        request,
        "This draft shows all three displays, and corrects its heatmaps with that analysis. Its places, "
        "instructions and debrief are those of the three-displays template, and it is shared with nobody.",
    )
    return redirect(draft)


def interim_panel(study: Study) -> str:
    if not _is_running(study) or study.state == Study.State.CLOSED:
        return ""
    job = interim.latest_curves(study)
    return render_to_string(
        "paradigms/interim.html", {"job": job, "curves": job and job.file_url(interim.CURVES)}
    )


PANELS.append(interim_panel)
