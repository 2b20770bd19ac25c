"""The first organizer's account."""

import secrets
from pathlib import Path
from typing import NamedTuple

from django.conf import settings

from judging.models import Organizer


class SignIn(NamedTuple):
    username: str
    # Empty once the organizer has chosen their own.
    password: str
    is_new: bool


def password_file() -> Path:
    return settings.HANTEI_DATA / "first-password"


def ensure_organizer() -> SignIn:
    """Makes an organizer with a random password, unless the installation has one."""
    path = password_file()
    if organizer := Organizer.objects.filter(is_superuser=True).order_by("pk").first():
        password = path.read_text().strip() if path.exists() else ""
        if password and not organizer.check_password(password):
            path.unlink()
            password = ""
        return SignIn(organizer.username, password, is_new=False)
    password = secrets.token_hex(10)
    path.touch(mode=0o600)
    path.chmod(0o600)
    path.write_text(password + "\n")
    organizer = Organizer.objects.create_superuser("organizer", password=password)
    return SignIn(organizer.username, password, is_new=True)
