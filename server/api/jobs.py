from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.mixins import RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from server.api.serializers import JobSerializer
from studies.admin.downloads import download
from studies.admin.pages import researcher_of
from studies.models import Job, visible_to
from studies.negotiation import AnyAccept
from studies.services import jobs


class Jobs(RetrieveModelMixin, GenericViewSet):
    """An analysis or other work. Ask again until its state is no longer queued or running."""

    queryset = Job.objects.none()
    serializer_class = JobSerializer
    content_negotiation_class = AnyAccept
    lookup_value_regex = r"\d{1,18}"

    def get_queryset(self) -> QuerySet[Job]:
        return visible_to(researcher_of(self.request), Job)

    @extend_schema(request=None, summary="Stop the job")
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        jobs.cancel(self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None, summary="Run a failed or cancelled job again")
    @action(["post"], detail=True)
    def retry(self, request: Request, pk: str) -> Response:
        jobs.retry(self.get_object())
        return self.retrieve(request)

    @extend_schema(responses={(200, "*/*"): OpenApiTypes.BINARY}, summary="One of the job's files")
    def file(self, request: Request, pk: str, name: str) -> HttpResponseBase:
        file = get_object_or_404(self.get_object().files.defer("content"), name=name, is_input=False)
        return download(name, [jobs.download_of(file.job, name)])
