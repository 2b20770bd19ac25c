"""Folders inside the data folder, which may itself be open to other users of the machine."""

from pathlib import Path

from django.conf import settings


def private_folder(name: str) -> Path:
    """Makes the folder if need be, and lets only its owner in."""
    settings.HANTEI_DATA.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = settings.HANTEI_DATA / name
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.stat().st_mode & 0o007:
        folder.chmod(0o700)
    return folder
