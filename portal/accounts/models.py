from django.contrib.auth.models import AbstractUser


class User(AbstractUser):
    """An administrator (`is_superuser`) manages accounts, but sees only their own projects."""

    def __str__(self) -> str:
        return self.get_full_name() or self.username
