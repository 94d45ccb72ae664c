"""Output that never costs the user a file."""

import gzip
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO
from uuid import uuid4

_WORTH_KEEPING = 10


def refuse_to_replace(output: Path | None, inputs: Iterable[str | None]) -> None:
    existing = [Path(file) for file in inputs if file and Path(file).exists()]
    if output and output.exists() and any(map(output.samefile, existing)):
        raise ValueError(f"{output} would replace an input file.")


@contextmanager
def open_output(
    path: Path | None, *, is_complete: Callable[[], bool] = lambda: True
) -> Iterator[tuple[BinaryIO, Path | None]]:
    """A file appears when the block ends well, and replaces another only if it is complete.

    A file also has a folder for work in progress, which outlives a run that is killed.
    """
    if path is None or str(path) == "-":
        yield sys.stdout.buffer, None
        sys.stdout.buffer.flush()
        return
    if path.exists() and not path.is_file():  # a pipe or a device
        with path.open("wb") as stream:
            yield stream, None
        return
    is_zipped, path = path.suffix == ".gz", path.resolve()
    if not path.parent.is_dir():
        raise ValueError(f"Can't write {path}: its folder does not exist.")
    folder = path.with_name(f".{path.name[:200]}.unfinished")
    folder.mkdir(mode=0o700, exist_ok=True)
    unfinished = folder / uuid4().hex
    try:
        with unfinished.open("wb") as file:
            zipped: Any = (
                gzip.GzipFile("", "wb", 4, file, mtime=0) if is_zipped else nullcontext(file)
            )
            with zipped as stream:
                yield stream, folder
    except BaseException as error:
        unfinished.unlink()
        # After bad input, only a long run's work is worth the folder that it leaves behind.
        if len(list(folder.iterdir())) < (_WORTH_KEEPING if isinstance(error, ValueError) else 1):
            shutil.rmtree(folder)
        else:
            print(f"The work so far is in {folder}. The same command resumes.", file=sys.stderr)
        raise
    if path.exists():
        unfinished.chmod(path.stat().st_mode)
        if not is_complete():
            path = path.with_name(f"{path.name}.partial")
            print(f"The earlier output stays; this run's is in {path}.", file=sys.stderr)
    unfinished.replace(path)
    shutil.rmtree(folder)
