from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.core.cache import cache

from portal.accounts.models import User

SECONDS_BETWEEN_EMAILS = 300
PASSWORD_HELP = "At least 8 characters, and not a common password."
LABELS = {"username": "User name", "first_name": "Full name", "email": "Email"}
HELP = {
    "username": "For signing in. No spaces.",
    "first_name": "Optional.",
    "email": "Optional. For resetting the password.",
    "is_superuser": "May add people and reset their passwords.",
}


class PlainWords(forms.BaseForm):
    """Django's password forms, with the portal's wording."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            field.label = LABELS.get(name, field.label)
            if name.endswith("password1"):
                field.help_text = PASSWORD_HELP
            elif name.endswith("password2"):
                field.label, field.help_text = "The same again", ""


class SignInForm(PlainWords, auth_forms.AuthenticationForm):
    error_messages = auth_forms.AuthenticationForm.error_messages | {
        "invalid_login": "That user name and password do not match. Capitals matter in both."
    }


class NewAccountForm(PlainWords, auth_forms.UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username", "first_name", "email"]
        help_texts = HELP


class ChangePasswordForm(PlainWords, auth_forms.PasswordChangeForm):
    pass


class ForgotForm(auth_forms.PasswordResetForm):
    def get_users(self, email: str) -> list[Any]:
        """Anyone can ask, so it must not be a way to flood a mailbox."""
        return [
            user
            for user in super().get_users(email)
            if cache.add(f"reset:{user.get_session_auth_hash()}", True, SECONDS_BETWEEN_EMAILS)
        ]


class ChoosePasswordForm(PlainWords, auth_forms.SetPasswordForm):  # type: ignore[type-arg]
    pass


class PersonForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username", "first_name", "email", "is_superuser"]
        labels = LABELS | {"is_superuser": "Administrator"}
        help_texts = HELP
