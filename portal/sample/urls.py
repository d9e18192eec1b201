from django.urls import path

from portal.sample import views

app_name = "sample"
urlpatterns = [
    path("sample/", views.load, name="load"),
    path("projects/<int:pk>/sample/", views.loading, name="loading"),
]
