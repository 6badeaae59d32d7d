from django.urls import path

from annotation import api, views

urlpatterns = [
    path("api/v1/participation/<str:token>/answers/", api.Answers.as_view(), name="answers"),
    path("api/v1/participation/<str:token>/advice/", api.Advice.as_view(), name="advice"),
    path("api/v1/participation/<str:token>/events/", api.EventLog.as_view(), name="events"),
    path("join/<slug:key>/", views.join, name="join"),
    path("participate/<str:token>/", views.participate, name="participate"),
    path("pictures/<slug:key>", views.picture, name="picture"),
    path("displays/frame", views.display_frame, name="display-frame"),
    path("displays/<int:study>/<slug:digest>", views.own_display, name="own-display"),
    path("display.css", views.display_stylesheet, name="display-stylesheet"),
]
