from django.contrib.auth.views import LogoutView
from django.urls import path

from portal.accounts import people, views

app_name = "accounts"
urlpatterns = [
    path("setup/<token>/", views.setup, name="setup"),
    path("sign-in/", views.SignIn.as_view(), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("password/", views.ChangePassword.as_view(), name="password"),
    path("password/forgot/", views.Forgot.as_view(), name="forgot"),
    path("password/<uidb64>/<token>/", views.ChoosePassword.as_view(), name="choose_password"),
    path("people/", people.people, name="people"),
    path("people/<int:pk>/password-link/", people.password_link, name="password_link"),
    path("people/<int:pk>/toggle/", people.toggle, name="toggle"),
]
