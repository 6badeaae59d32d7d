from collections.abc import Callable, Mapping
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, PolymorphicProxySerializer, extend_schema
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import ReadOnlyModelViewSet

from analysis.services import explorations, reports
from annotation.services import exports, rehearsal
from annotation.services.progress import progress_of
from explainee.errors import InputError
from explainee.files import Source
from paradigms.word_rating.biases import Biases
from recruiting.admin import recruiting as recruiting_page
from recruiting.admin.recruiting_form import FIELDS
from recruiting.recruiters.routes import recruitment_of
from recruiting.services import lifecycle
from recruiting.services.recruiting import fresh_price
from server.api import serializers
from server.api.building import Building, checked
from studies.admin.downloads import download
from studies.admin.pages import researcher_of
from studies.models import Study, visible_to
from studies.negotiation import AnyAccept
from studies.registry import task_of, template_named
from studies.services import seats, study_file


class Studies(Building, ReadOnlyModelViewSet):
    """Your own studies, and those shared with you."""

    queryset = Study.objects.none()
    serializer_class = serializers.StudySerializer
    content_negotiation_class = AnyAccept
    lookup_value_regex = r"\d{1,18}"

    def get_queryset(self) -> QuerySet[Study]:
        return visible_to(researcher_of(self.request), Study)

    @extend_schema(request=serializers.NewStudySerializer, summary="Make a draft from a template")
    @transaction.atomic
    def create(self, request: Request) -> Response:
        data = checked(serializers.NewStudySerializer, request.data)
        template, with_sample = template_named(data.pop("template")), data.pop("sample_material")
        study = template.create(researcher_of(request), **data)
        if with_sample:
            task_of(study).template.use_sample_material()
        return Response(self.get_serializer(study).data, status=201)

    @extend_schema(
        request=OpenApiTypes.OBJECT,
        parameters=[serializers.FileQuerySerializer],
        responses={201: serializer_class},
        summary="Make a draft from a study file, whose JSON Schema is at schema/study.json",
    )
    @action(["post"], detail=False, url_path="import")
    def import_file(self, request: Request) -> Response:
        encoding = checked(serializers.FileQuerySerializer, request.query_params)["encoding"]
        source = Source("The study file", request.body).with_encoding(encoding)
        study = study_file.import_study(source, researcher_of(request))
        return Response(self.get_serializer(study).data, status=201)

    @extend_schema(
        methods=["GET"],
        responses=serializers.LaunchCheckSerializer,
        summary="The launch check, and what a launch would cost",
    )
    @extend_schema(
        methods=["POST"], request=serializers.LaunchSerializer, summary="Freeze the draft and open it"
    )
    @action(["get", "post"], detail=True)
    def launch(self, request: Request, pk: str) -> Response:
        study = self.get_object()
        if request.method == "POST":
            lifecycle.launch(
                study, researcher_of(request), **checked(serializers.LaunchSerializer, request.data)
            )
            return Response(self.get_serializer(study).data)
        # A program expects the total in this reply, so this one request waits for the platform.
        check = lifecycle.check_launch(study, fresh_price(study))
        total = check.confirmation and check.confirmation.total
        return Response(
            {"problems": check.problems, "warnings": check.warnings, "total": total, "facts": check.facts}
        )

    @extend_schema(
        request=serializers.RehearsalSerializer,
        responses={202: serializers.JobSerializer},
        summary="Send simulated participants through a copy, which is the job's study",
    )
    @action(["post"], detail=True)
    def rehearse(self, request: Request, pk: str) -> Response:
        study, asked = self.get_object(), checked(serializers.RehearsalSerializer, request.data)
        places = asked.get("participants", min(study.places, rehearsal.MOST_REHEARSED))
        job = rehearsal.start_rehearsal(study, researcher_of(request), places, asked["dropout"])
        return Response(serializers.JobSerializer(job).data, status=202)

    @extend_schema(
        request=serializers.RecruitingSerializer,
        responses=serializers.RecruitingSerializer,
        summary="How the study recruits and pays. PATCH replaces the settings that it is given.",
    )
    @action(["get", "patch"], detail=True)
    def recruiting(self, request: Request, pk: str) -> Response:
        if (study := self.get_object()).simulated:
            raise InputError("A study of simulated participants recruits nobody.")
        if request.method == "PATCH":
            _change_recruiting(study, researcher_of(request), request.data)
        recruitment = recruitment_of(Study.objects.get(pk=study.pk))
        values = serializers.RecruitingSerializer(recruitment).data
        return Response({name: values[name] for name in ("route", *FIELDS[recruitment.route])})

    @extend_schema(summary="Delete a draft, or a study of simulated participants")
    def destroy(self, request: Request, pk: str) -> Response:
        with seats.locked(self.get_object().pk) as study:
            if not (study.is_draft or study.simulated):
                raise InputError("A study that people may have taken cannot be deleted. Close it instead.")
            study.delete()
        return Response(status=204)

    @extend_schema(request=None, summary="Admit nobody new for now")
    @action(["post"], detail=True)
    def pause(self, request: Request, pk: str) -> Response:
        return self._move(lifecycle.pause)

    @extend_schema(request=None, summary="Admit participants again")
    @action(["post"], detail=True)
    def resume(self, request: Request, pk: str) -> Response:
        return self._move(lifecycle.resume)

    @extend_schema(request=None, summary="Admit nobody new, for good")
    @action(["post"], detail=True)
    def close(self, request: Request, pk: str) -> Response:
        return self._move(lifecycle.close)

    def _move(self, change: Callable[[Study, Any], None]) -> Response:
        change(study := self.get_object(), researcher_of(self.request))
        return Response(self.get_serializer(study).data)

    @extend_schema(responses=serializers.ProgressSerializer, summary="The dashboard's figures")
    @action(["get"], detail=True)
    def progress(self, request: Request, pk: str) -> Response:
        return Response(serializers.ProgressSerializer(progress_of(self.get_object())).data)

    @extend_schema(
        parameters=[OpenApiParameter("name", str, "path", enum=list(exports.DOWNLOADS))],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
        summary="A table, the codebook or the study file",
    )
    def export(self, request: Request, pk: str, name: str) -> HttpResponseBase:
        study = self.get_object()
        if name not in exports.DOWNLOADS:
            raise NotFound
        return download(name, exports.DOWNLOADS[name](study))

    @extend_schema(
        methods=["GET"], responses=serializers.JobSerializer(many=True), summary="The study's analyses"
    )
    @extend_schema(
        methods=["POST"],
        request=PolymorphicProxySerializer(
            "AnalysisOptions",
            [
                serializers.AnalysisSerializer,
                serializers.FitOptionsSerializer,
                serializers.ExplorationSerializer,
            ],
            resource_type_field_name=None,
        ),
        responses={202: serializers.JobSerializer},
        summary="Start the study's own analysis, or an exploratory one of the columns that you name",
    )
    @action(["get", "post"], detail=True)
    def fits(self, request: Request, pk: str) -> Response:
        study = self.get_object()
        if request.method != "POST":
            return Response(serializers.JobSerializer(reports.analyses_of(study), many=True).data)
        owner = researcher_of(request)
        if isinstance(request.data, Mapping) and any(name in request.data for name in explorations.CHOICES):
            job = explorations.start(study, owner, checked(serializers.ExplorationSerializer, request.data))
        elif study.kind == Biases.kind:
            job = reports.start_analysis(
                study, owner, checked(serializers.FitOptionsSerializer, request.data)
            )
        else:
            job = reports.start_analysis(study, owner, checked(serializers.AnalysisSerializer, request.data))
        return Response(serializers.JobSerializer(job).data, status=202)


def _change_recruiting(study: Study, user: User, data: Any) -> None:
    """Save through the panel's form, so that both apply the same rules."""
    typed = checked(serializers.RecruitingSerializer, data)
    route = typed.pop("route", None)
    changes = {name.removesuffix("_id"): value for name, value in typed.items()}
    form = recruiting_page.form_for(study, user, route)
    settings = [name for name, field in form.fields.items() if name != "seen" and not field.disabled]
    if others := [name for name in data if name not in ("route", *settings)]:
        raise InputError(f"{others[0]} cannot be set here. These can: {', '.join(settings)}.")
    values = {name: form[name].initial for name in settings} | changes
    if errors := recruiting_page.save(study, user, route, values).errors:
        raise ValidationError({name: list(map(str, each)) for name, each in errors.items()})
