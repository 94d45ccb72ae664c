"""Output that never costs the user a file."""

import gzip
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from .clashes import is_stream, partial_name

_WORTH_KEEPING = 10


@contextmanager
def open_output(
    path: Path | None, *, is_complete: Callable[[], bool] = lambda: True
) -> Iterator[tuple[BinaryIO, Path | None]]:
    """A file appears when the block ends well, under its own name only if it is complete.

    A file also has a folder for work in progress, which outlives a run that is killed.
    """
    if path is None or str(path) == "-":
        yield sys.stdout.buffer, None
        sys.stdout.buffer.flush()
        return
    if is_stream(path):
        with path.open("ab") as stream:
            yield stream, None
        return
    is_zipped, path = path.suffix == ".gz", path.resolve()
    with _work_folder(path) as folder:
        unfinished = folder / "output"
        with unfinished.open("wb") as file:
            zipped: Any = (
                gzip.GzipFile("", "wb", 4, file, mtime=0) if is_zipped else nullcontext(file)
            )
            with zipped as stream:
                yield stream, folder / "parts"
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave an empty file for the old one
        if path.exists():
            unfinished.chmod(path.stat().st_mode)
        if not is_complete():
            path = partial_name(path)
            print(f"This run's output is incomplete, and is in {path}.", file=sys.stderr)
        unfinished.replace(path)


@contextmanager
def _work_folder(output: Path) -> Iterator[Path]:
    """The folder beside the output, which only one run has at a time."""
    if not output.parent.is_dir():
        raise ValueError(f"Can't write {output}: its folder does not exist.")
    folder = output.with_name(f".{output.name[:200]}.unfinished")
    folder.mkdir(mode=0o700, exist_ok=True)
    try:
        lock = FileLock(folder / "lock").acquire(timeout=0)
    except Timeout:
        raise ValueError(f"Another run is writing {output}.") from None
    (folder / "parts").mkdir(exist_ok=True)
    is_kept = False
    try:
        with lock:
            yield folder
    except BaseException as error:
        (folder / "output").unlink(missing_ok=True)
        # After bad input, only a long run's work is worth the folder that it leaves behind.
        least = _WORTH_KEEPING if isinstance(error, ValueError) else 1
        if is_kept := len(list((folder / "parts").iterdir())) >= least:
            print(f"The work so far is in {folder}. The same command resumes.", file=sys.stderr)
        raise
    finally:
        if not is_kept:
            shutil.rmtree(folder, ignore_errors=True)
