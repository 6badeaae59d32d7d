"""All that answers at a tunnel's public address."""

from django.http import HttpResponse
from django.urls import include, path
from django.views.decorators.cache import never_cache

from recruiting.services.addresses import proof_for

handler400 = "server.middleware.bad_request"

urlpatterns = [
    path("", include("annotation.urls")),
    path("reachable/<slug:challenge>", never_cache(lambda _, challenge: HttpResponse(proof_for(challenge)))),
]
