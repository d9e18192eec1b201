from django.urls import path

from portal.sensors import views

app_name = "sensors"
urlpatterns = [
    path("vessels/<int:pk>/sensor/", views.detail, name="detail"),
    path("vessels/<int:pk>/sensor/train/", views.train, name="train"),
    path("vessels/<int:pk>/sensor/upload/", views.upload, name="upload"),
    path("vessels/<int:pk>/sensor/roll-back/", views.roll_back, name="roll_back"),
    path("vessels/<int:pk>/sensor/deactivate/", views.deactivate, name="deactivate"),
    path("vessels/<int:pk>/live/", views.live, {"template": "sensors/live.html"}, name="live"),
    path(
        "vessels/<int:pk>/live/now/", views.live, {"template": "sensors/_now.html"}, name="live_now"
    ),
    path("runs/<int:pk>/use-as-sensor/", views.adopt, name="adopt"),
    path("sensors/<int:pk>/activate/", views.activate, name="activate"),
    path("sensors/<int:pk>/files/<name>", views.file, name="file"),
    path("logs/<int:pk>/filled.csv", views.filled, name="filled"),
]
