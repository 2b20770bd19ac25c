"""The real settings, pointed at a scratch folder so that no test touches anyone's data."""

import atexit
import os
import shutil
import tempfile

_scratch = tempfile.mkdtemp(prefix="hantei-test-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
os.environ["HANTEI_DATA"] = _scratch
_on_postgres = os.environ.get("HANTEI_TEST_DATABASE") == "postgres"
os.environ["DATABASE_URL"] = os.environ["HANTEI_TEST_POSTGRES"] if _on_postgres else ""
os.environ.pop("HANTEI_URL", None)

from evalsite.catalogs import compile_catalogs  # noqa: E402
from evalsite.settings import *  # noqa: E402, F403
from evalsite.settings import DATABASES  # noqa: E402

compile_catalogs(only_stale=True)
if not _on_postgres:
    # A file, like the real one: an in-memory database has neither WAL nor real locking.
    DATABASES["default"]["TEST"] = {"NAME": f"{_scratch}/test.sqlite3"}
    # Without waiting for the disk. tests/operations runs the real settings.
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous = OFF"
DATABASES["default"]["CONN_MAX_AGE"] = 0
# Otherwise every test client begins by listing all the static files.
WHITENOISE_AUTOREFRESH = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
