"""With nothing set, the portal runs on one machine and keeps everything in one folder."""

from datetime import timedelta
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import platformdirs
import psutil
from django.utils.csp import CSP

from portal.environment import (
    env,
    one_of,
    private_folder,
    public_url,
    secret_key,
    smtp_options,
    url,
    whole_number,
)

PACKAGE_DIR = Path(__file__).parent
DATA_DIR = private_folder(
    Path(env.str("DATA_DIR", "") or platformdirs.user_data_dir("cutterhead", appauthor=False))
    .expanduser()
    .resolve()
)
SECRET_KEY = secret_key(DATA_DIR)
DEBUG = env.bool("DEBUG", False)

INSTALLED_APPS = [
    "portal.accounts",
    "portal.projects",
    "portal.jobs",
    "portal.datasets",
    "portal.studies",
    "portal.sample",
    "portal.trash",
    "portal.reports",
    "portal.dashboards",
    "portal.sensors",
    "portal.api",
    "portal.operations",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "ninja",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "portal.operations.middleware.log_requests",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "portal.middleware.PageMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "portal.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [PACKAGE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "libraries": {"site": "portal.templating"},
        },
    }
]
TIME_ZONE = "UTC"
USE_I18N = False

# Static files are served from the installed packages, so there is nothing to collect.
STATIC_URL = "/static/"
STATICFILES_DIRS = [
    PACKAGE_DIR / "static",
    PACKAGE_DIR.parent / "analytics" / "results" / "static",
    ("plotly", str(distribution("plotly").locate_file("plotly/package_data"))),
]
WHITENOISE_USE_FINDERS = True

# Database
DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url_config(_database)
    if (_database := url("DATABASE_URL", ("postgres", "postgresql")))
    else {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "portal.sqlite3",
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode=WAL",
            # A deferred transaction that meets a writer fails at once instead of waiting.
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
        },
    }
}
if _database:
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}

# Files. S3 credentials come from the usual AWS_* variables.
STORAGES = {
    "default": {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": _bucket,
            "endpoint_url": url("S3_URL", ("http", "https")) or None,
            "file_overwrite": False,
            # Or a log of any size would be read into memory.
            "max_memory_size": 16 * 2**20,
        },
    }
    if (_bucket := env.str("S3_BUCKET", ""))
    else {"BACKEND": "portal.storage.FolderStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
MEDIA_ROOT = Path(env.str("FILES_DIR", "") or DATA_DIR / "files")
MEDIA_URL = "/never-served/"
# A form may tick every channel of a wide log, in two lists.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000

# Logs
MAX_FILE_BYTES = whole_number("MAX_FILE_BYTES", 5 * 10**9)
MAX_UNPACKED_BYTES = whole_number("MAX_UNPACKED_BYTES", 20 * 10**9)
MAX_CHANNELS = whole_number("MAX_CHANNELS", 2000)
MAX_WORKBOOK_CELLS = whole_number("MAX_WORKBOOK_CELLS", 30_000_000)
MAX_PROJECT_BYTES = whole_number("MAX_PROJECT_BYTES", 200 * 10**9)
UPLOAD_CHUNK_BYTES = whole_number("UPLOAD_CHUNK_BYTES", 4 * 2**20)

# Jobs
CELERY_BROKER_URL = url("BROKER_URL", ("redis", "rediss")) or (
    f"sqla+sqlite:///{quote(DATA_DIR.as_posix(), safe='/:')}/broker.sqlite3"
)
WORKER_MEMORY_MB = whole_number("WORKER_MEMORY_MB", psutil.virtual_memory().total * 3 // 2**22)
WORKER_LOST_AFTER = timedelta(seconds=whole_number("WORKER_LOST_SECONDS", 45))
MAX_JOBS_PER_USER = whole_number("MAX_JOBS_PER_USER", 100)

# Access. CUTTERHEAD_URL is the address that people type, when it is not this machine's loopback.
PUBLIC_URL = public_url()
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
API_REQUESTS_PER_MINUTE = whole_number("API_REQUESTS_PER_MINUTE", 3000)
SESSION_COOKIE_NAME = "cutterhead_session"
CSRF_COOKIE_NAME = "cutterhead_csrf"
SECURE_CSP = {
    "default-src": [CSP.SELF],
    # Plotly styles its charts inline, and draws a PNG from a blob.
    "style-src": [CSP.SELF, CSP.UNSAFE_INLINE],
    "img-src": [CSP.SELF, "data:", "blob:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
}

# Accounts
AUTH_USER_MODEL = "accounts.User"
LOGIN_URL = LOGOUT_REDIRECT_URL = "accounts:sign_in"
LOGIN_REDIRECT_URL = "home"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
# An office shares one address, so one person's typing must not lock out the rest.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_VERBOSE = False
if EMAIL_URL := url("EMAIL_URL", ("smtp", "smtp+tls", "smtp+ssl")):
    MAILERS = {"default": {"OPTIONS": smtp_options(EMAIL_URL)}}
    DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "portal.log_format.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "portal": {"level": one_of("LOG_LEVEL", ("WARNING", "ERROR", "INFO", "DEBUG"))},
        "django": {"handlers": [], "level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
