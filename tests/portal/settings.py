"""The portal's settings, with a throw-away data folder and a broker that nobody listens to."""

import atexit
import os
import shutil
import tempfile

os.environ["CUTTERHEAD_DATA_DIR"] = tempfile.mkdtemp(prefix="cutterhead-tests-")
atexit.register(shutil.rmtree, os.environ["CUTTERHEAD_DATA_DIR"], ignore_errors=True)

from portal.settings import *  # noqa: E402, F403

MAILERS = {"default": {"BACKEND": "django.core.mail.backends.locmem.EmailBackend"}}
CELERY_BROKER_URL = "memory://"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Static files are then found when asked for, instead of being listed for every new client.
WHITENOISE_AUTOREFRESH = True
