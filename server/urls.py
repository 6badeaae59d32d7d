from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from studies.admin.lab import lab
from studies.admin.manual import manual
from studies.admin.researchers import api_token

handler400 = "server.middleware.bad_request"

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("", include("annotation.urls")),
    path("api/v1/", include("server.api.urls")),
    path("admin/api-token/", admin.site.admin_view(api_token), name="api-token"),
    path("admin/lab/", admin.site.admin_view(lab), name="lab"),
    path("admin/manual/<path:name>", admin.site.admin_view(manual), name="manual"),
    path("admin/", admin.site.urls),
]
