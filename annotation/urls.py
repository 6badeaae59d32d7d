from django.urls import path

from annotation import api, views

urlpatterns = [
    path("api/v1/participation/<str:token>/answers/", api.Answers.as_view(), name="answers"),
    path("join/<slug:key>/", views.join, name="join"),
    path("participate/<str:token>/", views.participate, name="participate"),
    path("pictures/<slug:key>", views.picture, name="picture"),
    path("display.css", views.display_stylesheet, name="display-stylesheet"),
]
