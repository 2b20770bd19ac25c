"""Line-aligned files: line n of each file belongs to segment n."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from metrics.errors import InputError, Problem
from metrics.formats import limits
from metrics.formats.decoding import PathLike, encoding_remedy, read_text
from metrics.i18n import gettext as _


def read_lines(path: PathLike, *, encoding: str | None = None, name: str = "") -> list[str]:
    r"""Every line, empty ones too. Only \n and \r\n end a line, and a BOM is not text."""
    name = name or Path(path).name
    text = read_text(path, encoding=encoding, name=name)
    limits.check_shape(name, rows=text.count("\n"))
    if "\n" not in text and "\r" in text.rstrip("\r"):
        cause = _("The lines end with a carriage return alone, as on old Macs.")
        raise InputError(Problem(cause, _("Save the file with Unix or Windows line ends."), name))
    if text.count("\0") * 2 >= len(text) > 8 and "\n\0" in text:
        cause = _("Every other character is a NUL, as when UTF-16 is read as UTF-8.")
        raise InputError(Problem(cause, encoding_remedy(), name))
    lines = text.replace("\r\n", "\n").split("\n")
    if not lines[-1]:
        lines.pop()
    if lines and len(longest := max(lines, key=len)) > limits.MAX_CELL_LENGTH:
        raise InputError(limits.too_long(name, lines.index(longest) + 1))
    return lines


def read_aligned(
    paths: Iterable[PathLike],
    *,
    encoding: str | None = None,
    names: Mapping[Path, str] | None = None,
) -> list[list[str]]:
    """The lines of each file, in the order given. All must have as many lines.

    `names` are what messages call the files, where that is not their own names.
    """
    paths = list(paths)
    uses = Counter(path.name for path in set(map(Path, paths)))
    files: list[tuple[str, list[str]]] = []
    problems: list[Problem] = []
    for path in paths:
        own = Path(path).name if uses[Path(path).name] == 1 else str(path)
        name = (names or {}).get(Path(path), own)
        try:
            files.append((name, read_lines(path, encoding=encoding, name=name)))
        except InputError as error:
            problems += error.problems
    if problems := problems + _misaligned(files):
        raise InputError(*dict.fromkeys(problems))
    return [lines for _name, lines in files]


def _misaligned(files: Sequence[tuple[str, list[str]]]) -> list[Problem]:
    if not files:
        return []
    # The odd ones out are blamed; on a tie, the first file is taken to be right.
    usual = Counter(len(lines) for _name, lines in files).most_common(1)[0][0]
    model = next(name for name, lines in files if len(lines) == usual)
    problems = []
    for name, lines in files:
        if len(lines) == usual:
            continue
        cause = _("The line counts differ: %(count)d here, and %(usual)d in %(other)s.") % {
            "count": len(lines),
            "usual": usual,
            "other": model,
        }
        if len(lines) > usual and not "".join(lines[usual:]).strip():
            remedy = _("Remove the empty lines at the end of this file.")
        else:
            remedy = _("Give each segment one line in every file, empty if it has no text.")
        problems.append(Problem(cause, remedy, name))
    return problems
