"""Keeps our work from disturbing the program's threads and forks."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakSet

import torch


class _Worker:
    """What one thread holds while it works."""

    def __init__(self) -> None:
        self.busy = threading.RLock()


_own = threading.local()
_workers: WeakSet[_Worker] = WeakSet()
_waited_for: list[_Worker] = []
_registry, _counting = threading.Lock(), threading.Lock()
# How many threads have set torch to one thread, and the number that the program had chosen.
_limiting, _chosen = 0, 1
_is_forked = False


@contextmanager
def working(*, on_one_thread: bool) -> Iterator[None]:
    """A block that no other thread's fork interrupts, because the child would hang on its locks.

    on_one_thread: keep torch from using more. After a fork it never may, because OpenMP's
        threads don't survive that, and a child that waits for them hangs.
    """
    if (worker := getattr(_own, "worker", None)) is None:
        with _registry:
            _workers.add(worker := _Worker())
        _own.worker = worker
    with worker.busy:
        threads = _limit() if on_one_thread or _is_forked else 1
        try:
            yield
        finally:
            if threads > 1:
                _restore(threads)


def _limit() -> int:
    """Set torch to one thread, and return the number to restore."""
    global _limiting, _chosen
    if getattr(_own, "is_limited", False):
        return 1
    with _counting:
        # A new thread starts with the number that was set last, which may be our own 1.
        threads = torch.get_num_threads()
        threads = _chosen if threads == 1 and _limiting else threads
        if threads > 1:
            torch.set_num_threads(1)
            _limiting, _chosen, _own.is_limited = _limiting + 1, threads, True
        return threads


def _restore(threads: int) -> None:
    global _limiting
    with _counting:
        torch.set_num_threads(threads)
        _limiting, _own.is_limited = _limiting - 1, False


def _before_fork() -> None:
    _registry.acquire()
    _waited_for[:] = _workers
    for worker in _waited_for:
        worker.busy.acquire()


def _after_fork() -> None:
    while _waited_for:
        _waited_for.pop().busy.release()
    _registry.release()


def _in_child() -> None:
    global _is_forked
    _is_forked = True
    _after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_in_child)
