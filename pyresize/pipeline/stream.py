"""Batches that are prepared while the caller works."""

from __future__ import annotations

import collections
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from pyresize._base.dice import check_seed
from pyresize._core.threads import get_num_threads, new_pool
from pyresize.pipeline.batch import Batcher, Job, Made
from pyresize.pipeline.items import Item, each_item
from pyresize.pipeline.workers import Stopped, Workers

PATIENCE_SECONDS = 1.0  # for a thread that is stuck in the source or a loader; it then ends by itself
SIGNAL_SECONDS = 0.06  # between looks for a Ctrl-C that came just before a wait, and so did not end it


class Options(NamedTuple):
    batch_size: int
    prefetch: int
    drop_last: bool
    shuffles: bool
    is_seeded: bool
    threads: int | None


class _Epoch:
    """One pass over the source, with the batches ahead of the caller. Its threads exist only while there is room."""

    def __init__(self, batcher: Batcher, source: Any, job: Job, options: Options) -> None:
        order = (
            np.random.default_rng([job.seed, job.epoch]).permutation(len(source)).tolist() if options.shuffles else None
        )
        self._source: Iterator[Item] | None = each_item(source, order)
        self._batcher, self.job, self._options = batcher, job, options
        self._threads = options.threads or get_num_threads()
        self._items: list[Item] = []  # of the batch under way
        self._ending: BaseException = StopIteration()
        self._ready: collections.deque[Made | BaseException] = collections.deque()  # an exception comes last
        self._changed, self._stop = threading.Condition(), threading.Event()
        self._thread: threading.Thread | None = None
        self._running = self.has_ended = False
        self._process = os.getpid()
        self._looping_thread: int | None = None
        self._is_loop_closed = False  # by another thread, so that asking for a batch must not undo it

    def _gather_items(self) -> None:
        while self._source is not None and len(self._items) < self._options.batch_size:
            if self._stop.is_set():
                raise Stopped
            try:
                self._items.append(next(self._source))
            except BaseException as error:
                self._source, self._ending = None, error

    def _next_entry(self, start: Callable[[Callable[[], None], int], Any]) -> Made | BaseException:
        self._gather_items()
        least = self._options.batch_size if self._options.drop_last else 1
        if len(self._items) < least:
            return self._ending
        workers = Workers(self._threads, start, self._stop)
        made, self._items = self._batcher.make(self._items, self.job, workers, refill=self._gather_items), []
        return made if made and len(made.values) >= least else self._ending

    def _has_room(self) -> bool:
        return not (self.has_ended or self._stop.is_set()) and len(self._ready) < self._options.prefetch

    def _produce(self) -> None:
        pool, going = new_pool(), True
        while going:
            try:
                entries = [self._next_entry(pool.offer)]
            except Stopped:
                entries = []
            except BaseException as error:
                entries = [error]
            with self._changed:
                self._ready.extend(entries)
                self.has_ended |= any(isinstance(entry, BaseException) for entry in entries)
                going = self._running = self._has_room()
                self._changed.notify_all()
        pool.join()

    def _resume(self) -> None:
        if self._is_loop_closed:
            return
        self._stop.clear()
        if not self._running and self._has_room():
            earlier, thread = self._thread, threading.Thread(target=self._produce, name="pyresize", daemon=True)
            try:
                thread.start()
            except RuntimeError:  # no thread can start, as at interpreter shutdown
                self._produce()
                return
            self._thread, self._running = thread, True
            if earlier:
                earlier.join()

    def take(self) -> Made:
        if os.getpid() != self._process:
            raise RuntimeError(
                "stream: it was begun before a fork, and its threads stayed in the parent; make a new one"
            )
        with self._changed:
            self._resume()
            while not (self._ready or self.has_ended):
                if self._stop.is_set() or self._is_loop_closed:  # by another thread
                    raise StopIteration
                self._changed.wait(SIGNAL_SECONDS)
            entry = self._ready.popleft() if self._ready else StopIteration()
            self._resume()
        if isinstance(entry, BaseException):
            raise entry
        return entry

    def set_looping_thread(self, thread: int | None) -> None:
        self._looping_thread, self._is_loop_closed = thread, False

    def pause(self) -> None:
        if os.getpid() != self._process:  # its locks may be held for ever
            return
        self._is_loop_closed = self._looping_thread not in (None, threading.get_ident())
        self._stop.set()
        with self._changed:
            self._changed.notify_all()
        if self._thread and self._thread is not threading.current_thread():
            self._thread.join(PATIENCE_SECONDS)


class Stream:
    """Batches, from `Pipeline.stream`. Leaving a loop over it stops its threads.

    Each `for` over it is the next epoch. Over an iterator it goes on where the last one stopped.
    """

    def __init__(self, batcher: Batcher, items: Iterable[Any], job: Job, options: Options) -> None:
        self._batcher, self._source, self._options = batcher, items, options
        self._was_looped = self._is_spent = self._gave_batches = False
        self._ahead = _Epoch(batcher, items, job, options)

    def __next__(self) -> Any:
        try:
            made = self._ahead.take()
        except BaseException as error:
            self._is_spent |= isinstance(error, StopIteration) and self._ahead.has_ended
            self.close()
            raise
        try:
            self._gave_batches = True
            return self._batcher.finish(made, self._options.threads)
        except StopIteration as error:
            raise RuntimeError("stream: a stage raised StopIteration") from error

    def __iter__(self) -> Iterator[Any]:
        if (self._was_looped or self._is_spent) and not isinstance(self._source, Iterator):
            self.close()
            job = self._ahead.job
            seed = job.seed if self._options.is_seeded else check_seed("stream", None)
            self._ahead = _Epoch(
                self._batcher, self._source, job._replace(seed=seed, epoch=job.epoch + 1), self._options
            )
        self._was_looped, is_again = True, self._is_spent and self._gave_batches
        self._ahead.set_looping_thread(threading.get_ident())
        try:
            while True:
                try:
                    batch = next(self)
                except StopIteration:
                    break
                is_again = False
                yield batch
        finally:
            self._ahead.set_looping_thread(None)
            self.close()
        if is_again and self._ahead.has_ended:
            raise RuntimeError(
                "stream: its source gave its items once, and is spent; pass a list, or make a new stream"
            )

    def close(self) -> None:
        """Stop the threads, and end another thread's loop. Asking for another batch starts them again."""
        self._ahead.pause()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __del__(self) -> None:
        if hasattr(self, "_ahead"):
            self.close()


class SizedStream(Stream):
    """A stream whose source has a length."""

    _source: Any

    def __len__(self) -> int:
        size = self._options.batch_size
        return (len(self._source) + (0 if self._options.drop_last else size - 1)) // size
