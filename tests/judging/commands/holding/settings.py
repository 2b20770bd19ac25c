"""The real settings, for a server that shares the tests' database and has one more kind of job."""

import os

from evalsite.settings import *  # noqa: F403
from evalsite.settings import DATABASES, INSTALLED_APPS

DATABASES["default"]["NAME"] = os.environ["HANTEI_TEST_DATABASE_NAME"]
INSTALLED_APPS.append("tests.judging.commands.holding.apps.Holding")
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
