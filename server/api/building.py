"""Building a draft: its design, items, questionnaires and pictures."""

from collections.abc import Sequence
from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.viewsets import GenericViewSet

from editor import edits
from explainee.errors import InputError
from explainee.files import Source
from explainee.items.options import UnusableOptions
from explainee.items.reading import describe_table, read_cases
from justification.models import DataSet
from paradigms.cases.choices import change_classes
from paradigms.items_form import items_file_of
from server.api import serializers
from studies.admin.pages import researcher_of
from studies.models import ScoreSet, Study, visible_to
from studies.registry import task_of
from studies.services import checks, drafts, items, pictures

A_FILE = {"*/*": OpenApiTypes.BINARY}


def checked(shape: type[Serializer], data: Any) -> dict[str, Any]:
    serializer = shape(data=data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


class Building(GenericViewSet):
    @extend_schema(
        request=OpenApiTypes.OBJECT,
        responses=OpenApiTypes.OBJECT,
        summary="The fields of the study file, without its material. PATCH replaces those that it is given.",
    )
    @action(["get", "patch"], detail=True)
    def design(self, request: Request, pk: str) -> Response:
        study = self.get_object()
        if request.method == "PATCH":
            if not isinstance(request.data, dict):
                raise InputError("Send an object of the fields to replace.")
            drafts.change_design(study, request.data)
        return Response(drafts.design_of(study))

    @extend_schema(
        request=A_FILE,
        parameters=[serializers.ItemsQuerySerializer],
        responses=serializers.DraftSerializer,
        summary="Use a file of items. Each new explanation becomes a condition.",
    )
    @action(["post"], detail=True)
    def items(self, request: Request, pk: str) -> Response:
        study, query = self.get_object(), checked(serializers.ItemsQuerySerializer, request.query_params)
        source = Source(query["name"], request.body).with_encoding(query["encoding"])
        for name, model in (("saliencies", ScoreSet), ("justifications", DataSet)):
            if name in query:
                origin: Any = get_object_or_404(visible_to(researcher_of(request), model), pk=query[name])
                source = items_file_of(origin, query.get("count"), study.seed)
        quantities = task_of(study).template.reads_quantities
        table = describe_table(source, quantities=quantities)
        roles = table and dict(table.roles) | dict(role.rsplit("=", 1) for role in query["role"])
        try:
            read = read_cases(source, roles or None, quantities=quantities, leave_out=query["leave_out"])
        except UnusableOptions as error:
            raise InputError(f"{error} To do so, add leave_out=true.") from error
        if query["add"]:
            notes = items.add_explanations(study, read.cases, replace=query["replace"])
        else:
            notes = items.use_cases(study, read.cases, f"the file “{source.name}”", query["stage"])
        return _draft(study, [*read.notes, *notes])

    @extend_schema(
        request=serializers.ClassesSerializer,
        responses=serializers.DraftSerializer,
        summary="Rename or match the items' classes, and choose the fields that participants see",
    )
    @action(["patch"], detail=True)
    def classes(self, request: Request, pk: str) -> Response:
        study = self.get_object()
        change_classes(study, **checked(serializers.ClassesSerializer, request.data))
        return _draft(study)

    @extend_schema(
        request=A_FILE,
        parameters=[serializers.QuestionsQuerySerializer],
        responses=serializers.DraftSerializer,
        summary="Add the questions of a table",
    )
    @action(["post"], detail=True)
    def questions(self, request: Request, pk: str) -> Response:
        study, query = self.get_object(), checked(serializers.QuestionsQuerySerializer, request.query_params)
        source = Source(query["name"], request.body).with_encoding(query["encoding"])
        with drafts.changing(study) as current:
            design = drafts.design_of(current)
            edits.add_questions(design, source, query["place"], query["heading"])
            drafts.apply_design(current, design)
        return _draft(study, source.understood.notes)

    @extend_schema(
        request=A_FILE, responses=serializers.DraftSerializer, summary="Store a PNG or JPEG picture"
    )
    def picture(self, request: Request, pk: str, name: str) -> Response:
        study = self.get_object()
        pictures.add(study, [Source(name, request.body)])
        return _draft(study)


def _draft(study: Study, notes: Sequence[str] = ()) -> Response:
    state = {"items": study.items.count(), "conditions": list(study.condition_labels)}
    return Response(state | {"notes": notes, "problems": checks.design_problems(task_of(study))})
