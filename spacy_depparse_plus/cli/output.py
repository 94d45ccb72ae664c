"""Output that never costs the user a file."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO


@contextmanager
def open_output(path: Path | None, *, is_complete: Callable[[], bool]) -> Iterator[BinaryIO]:
    """A file appears when the block ends well, and replaces another only if it is complete."""
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif path.exists() and not path.is_file():  # a pipe or a device
        with path.open("wb") as stream:
            yield stream
    else:
        path = path.resolve()
        if not path.parent.is_dir():
            raise ValueError(f"Can't write {path}: its folder does not exist.")
        with TemporaryDirectory(dir=path.parent, prefix=".depparse-") as folder:
            unfinished = Path(folder) / path.name
            with unfinished.open("wb") as stream:
                yield stream
            if path.exists():
                unfinished.chmod(path.stat().st_mode)
                if not is_complete():
                    path = path.with_name(f"{path.name}.partial")
                    print(f"The earlier output stays; this run's is in {path}.", file=sys.stderr)
            unfinished.replace(path)
