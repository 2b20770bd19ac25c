"""Where the site's own files are, in a checkout and in an installed wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

IS_CHECKOUT = not (_PACKAGE / "templates").is_dir()
TEMPLATE_FOLDER = (_PACKAGE.parent if IS_CHECKOUT else _PACKAGE) / "templates"
