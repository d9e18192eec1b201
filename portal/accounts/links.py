"""The one-time links that take the place of default passwords."""

from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode

from portal.accounts.models import User


def setup_path() -> str | None:
    """Where the first administrator is made. It is void once there is any account."""
    if User.objects.exists():
        return None
    token = salted_hmac("first administrator", "", algorithm="sha256").hexdigest()[:40]
    return reverse("accounts:setup", args=[token])


def password_path(user: User) -> str:
    """Where this user chooses a password. It is void once they have, or have signed in."""
    uid = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("accounts:choose_password", args=[uid, default_token_generator.make_token(user)])
