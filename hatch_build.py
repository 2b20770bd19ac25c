"""Puts the top-level templates and the compiled translations into the wheel."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WheelFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        runpy.run_path(str(Path(self.root, "evalsite", "catalogs.py")))["compile_catalogs"]()
        # An editable install reads the checkout's templates; a copy would shadow the package.
        if version != "editable":
            build_data["force_include"]["templates"] = "evalsite/templates"
