"""The check of a command's output against its inputs, before anything is written."""

import os
import stat
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

Identity = tuple[int, int]


def check_output(
    output: Path | None,
    inputs: Iterable[str | Path | None],
    *,
    may_replace: Callable[[], bool] = lambda: False,
) -> None:
    """Raises a ValueError if the output is protected, or if it is one of the inputs.

    output, inputs: "-" is the standard stream, which the shell may have tied to a file
    may_replace: whether the result holds all of the input, and so may take its place
    """
    path = None if output is None or str(output) == "-" else output
    is_file = path is not None and not is_stream(path)
    if path and is_file and path.exists():
        if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
            raise ValueError(f"Can't write {path}: it is read-only.")
    target = _identity(path or sys.stdout)
    partial = _identity(partial_name(path)) if path and is_file else None
    for source in filter(None, inputs):
        own = _identity(sys.stdin if source == "-" else Path(source))
        if own and (own == partial or (own == target and not (is_file and may_replace()))):
            name = "standard input" if source == "-" else source
            raise ValueError(f"The output would replace an input file: {name}. Write it elsewhere.")


def partial_name(output: Path) -> Path:
    """Where an incomplete result goes."""
    return output.with_name(f"{output.name}.partial")


def is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device or an open descriptor, such as /dev/stdout."""
    if path.is_dir():
        raise ValueError(f"Can't write {path}: it is a folder.")
    folder = path.absolute().parent.resolve()
    return (path.exists() and not path.is_file()) or folder in (
        Path("/dev"),
        Path("/dev/fd").resolve(),
    )


def _identity(file: Path | IO[Any]) -> Identity | None:
    """What tells a regular file from all others, whatever its name."""
    with suppress(OSError):
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None
