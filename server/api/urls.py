from django.http import JsonResponse
from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.routers import SimpleRouter

from server.api.jobs import Jobs
from server.api.studies import Studies
from studies.services.study_file import json_schema

router = SimpleRouter()
router.register("studies", Studies)
router.register("jobs", Jobs)

urlpatterns = [
    path("schema/", SpectacularJSONAPIView.as_view(), name="api-schema"),
    path("schema/study.json", lambda request: JsonResponse(json_schema(), json_dumps_params={"indent": 1})),
    path("studies/<int:pk>/exports/<str:name>", Studies.as_view({"get": "export"})),
    path("studies/<int:pk>/pictures/<str:name>", Studies.as_view({"put": "picture"})),
    path("jobs/<int:pk>/files/<path:name>", Jobs.as_view({"get": "file"})),
    *router.urls,
]
