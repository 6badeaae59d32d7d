from django.http import HttpResponse
from django.urls import path

urlpatterns = [path("display.css", lambda r: HttpResponse(), name="display-stylesheet"), path("join/<slug:key>/", lambda r: HttpResponse(), name="join")]
