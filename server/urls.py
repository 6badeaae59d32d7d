from django.contrib import admin
from django.urls import include, path
from django.views.generic import RedirectView

from studies.admin.researchers import api_token

handler400 = "server.middleware.bad_request"

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("", include("annotation.urls")),
    path("api/v1/", include("server.api.urls")),
    path("admin/api-token/", admin.site.admin_view(api_token), name="api-token"),
    path("admin/", admin.site.urls),
]
