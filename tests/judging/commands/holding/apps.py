from pathlib import Path

from django.apps import AppConfig

FOLDER = Path(__file__).parent


class Holding(AppConfig):
    name = "tests.judging.commands.holding"
    path = str(FOLDER)

    def ready(self):
        from judging.services.jobs import kinds

        kinds.__path__.append(str(FOLDER / "kinds"))
