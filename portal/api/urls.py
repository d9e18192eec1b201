from django.urls import URLPattern, include, path, re_path
from django.views.generic import RedirectView

from portal.api import views
from portal.api.errors import unknown_address, without_session
from portal.api.root import api

operations = [
    URLPattern(each.pattern, without_session(each.callback), name=each.name)
    for each in api.urls[0]
    if isinstance(each, URLPattern)
]
pages = [
    path("projects/<int:pk>/tokens/", views.listing, name="list"),
    path("tokens/<int:pk>/revoke/", views.revoke, name="revoke"),
]
urlpatterns = [
    path("api/", without_session(RedirectView.as_view(pattern_name="api:openapi-view"))),
    path("api/", include((operations, "api"))),
    re_path(r"^api/", without_session(unknown_address)),
    path("", include((pages, "tokens"))),
]
