"""Settings. Everything that differs between installations comes from the environment."""

from pathlib import Path
from urllib.parse import urlsplit

import environ
from django.utils.functional import lazy

from evalsite.catalogs import LOCALE_FOLDER
from evalsite.paths import TEMPLATE_FOLDER
from evalsite.secret import stored_secret

env = environ.Env()

HANTEI_DATA = Path(env.str("HANTEI_DATA", "") or "hantei-data").expanduser().resolve()
# Empty means the address that `serve` listens on.
HANTEI_URL = env.str("HANTEI_URL", "").strip().rstrip("/")
_address = urlsplit(HANTEI_URL)

DEBUG = False
# Lazy, so that a command that works on files alone leaves no data folder behind.
SECRET_KEY = env.str("HANTEI_SECRET_KEY", "") or lazy(stored_secret, str)(HANTEI_DATA)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if _address.hostname:
    ALLOWED_HOSTS.append(
        f"[{_address.hostname}]" if ":" in _address.hostname else _address.hostname
    )
    CSRF_TRUSTED_ORIGINS = [f"{_address.scheme}://{_address.netloc}"]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _address.scheme == "https"

INSTALLED_APPS = [
    "judging",
    "metrics",
    "evalsite.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "crispy_forms",
    "django_tasks_db",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'none'"],
        "script-src": ["'self'"],
        "style-src": ["'self'"],
        "img-src": ["'self'"],
        "connect-src": ["'self'"],
        "form-action": ["'self'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
    }
}

ROOT_URLCONF = "evalsite.urls"
WSGI_APPLICATION = "evalsite.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [TEMPLATE_FOLDER],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

CRISPY_TEMPLATE_PACK = "admin/crispy"
CRISPY_ALLOWED_TEMPLATE_PACKS = [CRISPY_TEMPLATE_PACK]
CRISPY_FAIL_SILENTLY = False

if env.str("DATABASE_URL", ""):
    _database = env.db("DATABASE_URL") | {"CONN_HEALTH_CHECKS": True}
else:
    _database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": HANTEI_DATA / "hantei.sqlite3",
        "OPTIONS": {
            # A deferred transaction that starts to write fails at once if another is writing;
            # an immediate one waits its turn.
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL",
        },
    }
DATABASES = {"default": _database | {"CONN_MAX_AGE": None}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend"}}

AUTH_USER_MODEL = "judging.Organizer"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("ja", "日本語"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [LOCALE_FOLDER]
TIME_ZONE = "UTC"
USE_TZ = True

STATIC_URL = "/static/"
# Served from the packages, so an installation has no collectstatic step.
WHITENOISE_USE_FINDERS = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        # Its warnings quote the path of each refused request, which holds a judge's link.
        "django.request": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
