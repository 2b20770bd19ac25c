from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from judging.management.base import StorageCommand, describe_contents
from judging.models import Study
from judging.services.storage.backups.restoring import restore


class Command(StorageCommand):
    help = "Brings a backup back, into an empty data folder or database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="written by backup, on either database")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        restored = restore(file)
        contents = describe_contents(restored.rows)
        self.say(_("Restored %(file)s. %(contents)s") % {"file": file, "contents": contents})
        taken_at = restored.taken_at.strftime("%Y-%m-%d %H:%M %Z")
        self.say(
            _("The backup was taken at %(time)s, and everything done since then is undone:")
            % {"time": taken_at}
        )
        for line in _undone():
            self.say(f"  - {line}")


def _undone() -> Iterator[str]:
    yield _("Links that were revoked or reissued work again as they did. Revoke them again.")
    yield _("People who were erased are back, with their answers. Erase them again.")
    yield _(
        "Later answers, exclusions and replacements are gone. Whoever joined a crowd later is "
        "unknown here, and missing from the payment table."
    )
    yield _("Organizers have the passwords and the access that they had then.")
    if names := [str(study) for study in Study.objects.filter(state=Study.State.OPEN)]:
        yield _("These studies are open, even if you closed them later: %(names)s.") % {
            "names": ", ".join(names)
        }
