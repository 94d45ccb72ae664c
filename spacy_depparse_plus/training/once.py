"""Files and folders that are made once, and that a stopped run never leaves half done."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any


def ensure_built(path: Path, make: Callable[[Path], Any]) -> Path:
    """Return `path`. Unless it exists, `make` first builds it under another name."""
    if not path.exists():
        # Hidden, and without the suffixes by which readers find their files.
        unfinished = path.with_name(f".{path.name.replace('.', '-')}.unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        make(unfinished)
        unfinished.rename(path)
    return path
