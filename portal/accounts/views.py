"""Signing in, the first administrator, and passwords."""

from typing import Any

from axes.utils import reset
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.messages.views import SuccessMessageMixin
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.crypto import constant_time_compare

from portal.accounts import forms
from portal.accounts.links import setup_path
from portal.accounts.models import User
from portal.links import public_link


def sign_in_as(request: HttpRequest, user: User) -> None:
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")


def message_page(
    request: HttpRequest, heading: str, message: str, status: int = 200
) -> HttpResponse:
    context = {"heading": heading, "message": message}
    return render(request, "message_page.html", context, status=status)


def _form_page(heading: str, submit: str, intro: str = "") -> dict[str, Any]:
    return {"heading": heading, "submit": submit, "intro": intro, "narrow": True}


@login_not_required
@transaction.atomic
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not constant_time_compare(request.path, setup_path() or ""):
        return message_page(request, "This link is void", "It has been used, or is mistyped.", 404)
    form = forms.NewAccountForm(request.POST or None, instance=User(is_superuser=True))
    if form.is_valid():
        sign_in_as(request, form.save())
        return redirect("home")
    intro = "Make the first account. It will be this portal's administrator."
    page = _form_page("Welcome to Cutterhead", "Create the account", intro)
    return render(request, "form_page.html", page | {"form": form})


class SignIn(auth_views.LoginView):
    template_name = "accounts/sign_in.html"
    form_class = forms.SignInForm
    extra_context = _form_page("Sign in", "Sign in")

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if setup_path():
            how = "Open the one-time link that the portal printed when it started."
            return message_page(request, "There is no account yet", how)
        return super().get(request, *args, **kwargs)


class ChangePassword(SuccessMessageMixin, auth_views.PasswordChangeView):  # type: ignore[type-arg]
    template_name = "form_page.html"
    form_class = forms.ChangePasswordForm
    extra_context = _form_page("Change your password", "Change the password")
    success_url = reverse_lazy("home")
    success_message = "Your password is changed, and your other sessions are signed out."


class Forgot(SuccessMessageMixin, auth_views.PasswordResetView):  # type: ignore[type-arg]
    template_name = "form_page.html"
    form_class = forms.ForgotForm
    email_template_name = "accounts/reset_email.txt"
    extra_context = _form_page("Reset your password", "Send me a link")
    success_url = reverse_lazy("accounts:sign_in")
    success_message = "If an account has that address, a link is on its way to it."

    @login_not_required
    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if settings.EMAIL_URL:
            self.extra_email_context = {"portal": public_link(request, "/").rstrip("/")}
            return super().dispatch(request, *args, **kwargs)
        how = (
            "This portal sends no email. Ask an administrator for a password link, or run "
            "“cutterhead password YOUR_USER_NAME” on the portal's own machine."
        )
        return message_page(request, "Reset your password", how)


class ChoosePassword(SuccessMessageMixin, auth_views.PasswordResetConfirmView):  # type: ignore[type-arg]
    template_name = "form_page.html"
    form_class = forms.ChoosePasswordForm
    success_url = reverse_lazy("accounts:sign_in")
    success_message = "Your password is set. Sign in with it."

    def form_valid(self, form: Any) -> HttpResponse:
        # Whoever forgot a password has most likely guessed until signing in was paused.
        reset(username=form.user.get_username())
        return super().form_valid(form)

    def render_to_response(self, context: dict[str, Any], **kwargs: Any) -> HttpResponse:
        if not self.validlink or not self.user:
            why = "It has been used or has expired. Ask for a new one."
            return message_page(self.request, "This link is void", why, 404)
        intro = f"Your user name is {self.user.get_username()}."
        page = _form_page("Choose a password", "Set the password", intro)
        return super().render_to_response(context | page, **kwargs)
