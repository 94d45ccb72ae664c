"""Sends chunks to the workers, and gives their results in order."""

import gzip
import hashlib
import multiprocessing
import os
import threading
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import srsly
import torch
from spacy.util import get_package_path, is_package

from ..corpus.conllu import Sentence
from ..extras import require
from .records import Record
from .worker import Result, Settings, parse_chunk

# About half a second of work for the bundled parser.
CHUNK_CHARACTERS = 150_000
# The large size is so slow that smaller chunks cost it nothing, and keep more processes busy.
_LARGE_SHARE = 20
_CHARACTERS_PER_ROW = 6


class _InThisProcess(Executor):
    """An executor that does each piece of work at once."""

    def submit(self, work: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future:
        future: Future = Future()
        future.set_result(work(*args, **kwargs))
        return future


def _start_worker() -> None:
    def end_with_parent() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    torch.set_num_threads(1)
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def workers(processes: int, scheduler: str | None) -> Iterator[tuple[Executor, int]]:
    """An executor, and how many chunks to give it ahead of time."""
    with ExitStack() as stack:
        if scheduler:
            dask = require("distributed", "dask")
            if scheduler == "local":
                options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
                scheduler = stack.enter_context(dask.LocalCluster(n_workers=processes, **options))
            client = stack.enter_context(dask.Client(scheduler))
            yield client.get_executor(pure=False), 2 * max(sum(client.nthreads().values()), 4)
        elif processes > 1:
            pool = ProcessPoolExecutor(processes, initializer=_start_worker)
            stack.callback(pool.shutdown, cancel_futures=True)
            yield pool, 2 * processes
        else:
            yield _InThisProcess(), 0


def _characters(content: str | Sentence) -> int:
    return len(content) if isinstance(content, str) else _CHARACTERS_PER_ROW * len(content.rows)


def _chunks(
    records: Iterable[Record], limit: int, failure: list[Exception]
) -> Iterator[list[Record]]:
    """Ends at a failure in place of raising it, so that what was read is still parsed."""
    chunk, size = [], 0
    try:
        for record in records:
            chunk.append(record)
            size += 1 + _characters(record.content)
            if size >= limit:
                yield chunk
                chunk, size = [], 0
    except (ValueError, OSError) as error:
        failure.append(error)
    if chunk:
        yield chunk


def _fingerprint(settings: Settings) -> bytes:
    """Changes with all that a result depends on, besides its records."""
    files = []
    if model := settings.model:
        folder = get_package_path(model) if is_package(model) else Path(model)
        paths = filter(Path.is_file, sorted(folder.rglob("*")))
        files = [(x.name, x.stat().st_size, x.stat().st_mtime_ns) for x in paths]
    return repr((settings, version("spacy-depparse-plus"), files)).encode()


def _saved_result(path: Path | None) -> Result | None:
    """The result that an earlier run has saved. None if there is none, or if it is damaged."""
    if path is None:
        return None
    try:
        return Result(*srsly.msgpack_loads(gzip.decompress(path.read_bytes())))  # type: ignore[misc]
    except (OSError, EOFError, ValueError, zlib.error):
        return None


def results(
    settings: Settings,
    records: Iterable[Record],
    executor: Executor,
    ahead: int,
    saved: Path | None,
) -> Iterator[Result]:
    """Parse the records in chunks, and give the results in their order.

    saved: a folder that keeps each result under a hash of its input, for a later run
    """
    fingerprint, failure = _fingerprint(settings), []  # type: ignore[var-annotated]
    waiting: deque[tuple[Future | Result, Path | None]] = deque()

    def collected(work: Future | Result, path: Path | None) -> Result:
        if isinstance(work, Result):
            return work
        result = work.result()
        if path:  # gzip, for its checksum
            path.write_bytes(gzip.compress(srsly.msgpack_dumps(list(result)), compresslevel=0))
        return result

    limit = CHUNK_CHARACTERS // (_LARGE_SHARE if settings.size == "large" else 1)
    for chunk in _chunks(records, limit, failure):
        path = saved and saved / hashlib.sha256(fingerprint + ascii(chunk).encode()).hexdigest()
        work = _saved_result(path) or executor.submit(parse_chunk, settings, chunk)
        waiting.append((work, path))
        if len(waiting) > ahead:
            yield collected(*waiting.popleft())
    while waiting:
        yield collected(*waiting.popleft())
    if failure:
        raise failure[0]
