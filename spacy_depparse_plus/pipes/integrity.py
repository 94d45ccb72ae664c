"""Checksums for the folder of a stored component, so that a damaged file is named."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial, reduce
from pathlib import Path
from typing import Any

import srsly
from safetensors import SafetensorError

CHECKSUMS = "checksums.json"


def write_checksums(folder: Path, parts: Iterable[str]) -> None:
    """Write the file of checksums into a component's folder.

    `parts` are the names of its files and subfolders.
    """
    paths = [path for name in parts for path in (folder / name, *(folder / name).glob("*"))]
    sums = {x.relative_to(folder).as_posix(): _checksum(x) for x in sorted(paths) if x.is_file()}
    srsly.write_json(folder / CHECKSUMS, sums)


def verify(folder: Path, part: str) -> None:
    """Raises a ValueError if a file of that part is not as it was stored."""
    if not (folder / CHECKSUMS).exists():  # before format 4
        # A copy that was cut short often ends in zeros, which trained weights never do.
        if part.endswith(".safetensors") and (folder / part).read_bytes().endswith(bytes(64)):
            raise _damaged(folder / part, "it ends in zeros")
        return
    with reading(folder / CHECKSUMS):
        sums: Any = srsly.read_json(folder / CHECKSUMS)
    for name, wanted in sums.items():
        if name.partition("/")[0] == part and _checksum(folder / name) != wanted:
            raise _damaged(folder / name, f"its checksum is not that in {CHECKSUMS}")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Names the file in the errors of a block that reads it."""
    try:
        yield
    except FileNotFoundError as error:
        raise _damaged(Path(error.filename or path), "it is missing") from None
    except (ValueError, KeyError, RuntimeError, SafetensorError) as error:
        if str(path) in str(error):
            raise
        raise ValueError(f"Can't load {path}: {error}") from error


def _damaged(path: Path, cause: str) -> ValueError:
    return ValueError(f"Can't load {path}: {cause}. Copy or save the pipeline again.")


def _checksum(path: Path) -> int:
    with path.open("rb") as file:
        blocks = iter(partial(file.read, 2**20), b"")
        return reduce(lambda total, block: zlib.crc32(block, total), blocks, 0)
