"""Reads the CUTTERHEAD_* variables, and explains the one that is wrong."""

import secrets
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path
from urllib.parse import quote, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

SHORTEST_SECRET = 50

# Any variable may instead name a file that holds its value, as CUTTERHEAD_NAME_FILE.
env = environ.FileAwareEnv()
env.prefix = "CUTTERHEAD_"


def whole_number(name: str, default: int) -> int:
    text = env.str(name, "") or str(default)
    if not text.isdecimal() or int(text) < 1:
        raise ImproperlyConfigured(f'CUTTERHEAD_{name} must be a number above 0, not "{text}".')
    return int(text)


def one_of(name: str, choices: Sequence[str]) -> str:
    """The first choice is the default."""
    text: str = env.str(name, "").upper() or choices[0]
    if text not in choices:
        raise ImproperlyConfigured(f"CUTTERHEAD_{name} must be one of {', '.join(choices)}.")
    return text


def url(name: str, schemes: Collection[str]) -> str:
    """Empty when unset. The message leaves the value out, since it may hold a password."""
    text: str = env.str(name, "").strip()
    if not text:
        return ""
    try:
        parts = urlsplit(text)
        _ = parts.port
    except ValueError:
        raise ImproperlyConfigured(
            f"CUTTERHEAD_{name} must be an address. Percent-encode any / ? # in its password."
        ) from None
    if parts.scheme not in schemes:
        starts = " or ".join(f"{scheme}://" for scheme in schemes)
        raise ImproperlyConfigured(f"CUTTERHEAD_{name} must start with {starts}")
    if name.endswith("_URL") and (password := env.str(f"{name[:-4]}_PASSWORD", "").strip()):
        host = parts.netloc.rpartition("@")[2]
        login = f"{parts.username or ''}:{quote(password, safe='')}"
        return parts._replace(netloc=f"{login}@{host}").geturl()
    return text


def public_url() -> str:
    text = url("URL", ("http", "https")).rstrip("/")
    if text and text != "{0.scheme}://{0.netloc}".format(urlsplit(text)):
        raise ImproperlyConfigured("CUTTERHEAD_URL must be a whole host, with no path after it.")
    return text


def smtp_options(address: str) -> dict[str, object]:
    email = env.email_url_config(address)
    return {
        "host": email["EMAIL_HOST"],
        "port": email["EMAIL_PORT"],
        "username": email["EMAIL_HOST_USER"],
        "password": email["EMAIL_HOST_PASSWORD"],
        "use_tls": email.get("EMAIL_USE_TLS"),
        "use_ssl": email.get("EMAIL_USE_SSL"),
        "timeout": 30,
    }


def private_folder(path: Path) -> Path:
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot keep data in {path}: {error.strerror}.") from None
    return path


def secret_key(data_dir: Path) -> str:
    """The key from the environment, or else the one generated for this installation."""
    file = data_dir / "secret-key"
    key: str = env.str("SECRET_KEY", "")
    if not key and not file.exists():
        # Renamed into place, so that the key is private and never seen half written.
        with tempfile.NamedTemporaryFile("w", dir=data_dir, delete=False) as draft:
            draft.write(secrets.token_urlsafe(SHORTEST_SECRET))
        Path(draft.name).replace(file)
    key = key or file.read_text()
    if len(key) < SHORTEST_SECRET:
        raise ImproperlyConfigured(f"CUTTERHEAD_SECRET_KEY needs {SHORTEST_SECRET} characters.")
    return key
