"""The files below a folder of input."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..corpus.text import InputError


class Listing(NamedTuple):
    """What was found below a folder, without what is hidden.

    files: in the order of their names
    folders: resolved, with the one that was listed
    """

    files: list[Path]
    folders: set[Path]


def list_folder(folder: Path, report: Callable[[InputError], None]) -> Listing:
    """Follows links, each folder once. `report` takes what can't be read."""

    def unreadable(error: OSError) -> None:
        report(InputError(error.filename, 0, f"it can't be read: {error.strerror}"))

    listing = Listing([], {folder.resolve()})
    for parent, folders, files in os.walk(folder, onerror=unreadable, followlinks=True):
        # A folder keeps its own name where a link beside it leads to it too.
        for name in sorted(folders, key=lambda x: (Path(parent, x).is_symlink(), x)):
            if name.startswith(".") or (target := Path(parent, name).resolve()) in listing.folders:
                folders.remove(name)
            else:
                listing.folders.add(target)
        for path in (Path(parent, name) for name in files if not name.startswith(".")):
            if os.path.isfile(path):
                listing.files.append(path)
            else:
                report(InputError(path, 0, "it is a broken link, or no regular file"))
    listing.files.sort()
    return listing
