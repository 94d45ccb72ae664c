"""Where the workflows keep a corpus, and what they train on it."""

from pathlib import Path
from typing import NamedTuple

from ..pipes.loading import load_pipeline
from .prepare import prepare
from .sources import local_data


class Work(NamedTuple):
    """The places of one corpus, such as `de` or `cs_cltt`, in the work folder `root`."""

    root: Path
    name: str

    @property
    def corpus(self) -> Path:
        return self.root / "corpus" / self.name

    def training(self, run: str) -> Path:
        return self.root / "training" / f"{self.name}-{run}"

    def pipeline(self, run: str) -> Path:
        return self.training(run) / "model-best"

    def prepare(self, data: Path | None = None) -> Path:
        """Build the corpus folder, and return it. `data` stands in for DEPPARSE_DATA."""
        downloads = self.corpus.parent / "downloads"
        prepare(self.name, self.corpus, downloads=downloads, data=data or local_data())
        return self.corpus

    def bundled_teacher(self) -> Path:
        """Save the language's large size as a pipeline, and return its folder."""
        (folder := self.training("teacher")).parent.mkdir(parents=True, exist_ok=True)
        load_pipeline(self.name, None, None, "large").to_disk(folder)
        return folder
