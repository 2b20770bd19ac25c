"""Large campaigns of made-up words, each with its draft studies. `share` scales them down."""

import random
from pathlib import Path

_WORDS = [f"w{number}x" for number in range(50_000)]
_SEGMENTS_IN_A_DOCUMENT = 20


def write_translations(folder: Path, share: float = 1) -> Path:
    """30 systems × 5,000 segments of about 160 characters, with the study `esa`."""
    studies = 'studies.esa = {protocol = "spans", participants = 100}'
    return _write(folder, studies, 30, round(5000 * share), (160, 160), has_parents=True)


def write_long_documents(folder: Path, share: float = 1) -> Path:
    """20 systems × 100 documents of 100,000 characters, with the studies `rating` and `pairs`."""
    studies = (
        'studies.rating = {protocol = "rating", participants = 20}\n'
        'studies.pairs = {protocol = "pairwise", participants = 20, trials_per_document = 190}'
    )
    return _write(folder, studies, 20, round(100 * share), (100_000, 4000), has_parents=False)


def _write(
    folder: Path,
    studies: str,
    systems: int,
    documents: int,
    sizes: tuple[int, int],
    *,
    has_parents: bool,
) -> Path:
    chance = random.Random(1)

    def text(characters: int) -> str:
        return " ".join(chance.choices(_WORDS, k=characters // 6))[:characters].strip()

    folder.mkdir()
    (folder / "campaign.toml").write_text(f'language = "en"\nsentences = "lines"\n{studies}\n')
    with (folder / "documents.csv").open("w") as file:
        file.write("document,parent,domain,text\n")
        for number in range(documents):
            whole = number // _SEGMENTS_IN_A_DOCUMENT
            parent = f"p{whole}" if has_parents else ""
            file.write(f"d{number},{parent},domain{whole % 4},{text(sizes[0])}\n")
    with (folder / "outputs.csv").open("w") as file:
        file.write("system,document,text\n")
        for system in range(systems):
            file.writelines(f"s{system},d{d},{text(sizes[1])}\n" for d in range(documents))
    return folder
