"""Batches that are prepared while the caller works."""

from __future__ import annotations

import collections
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self

from pyresize._core.threads import get_num_threads, new_pool
from pyresize.pipeline.batch import Batcher
from pyresize.pipeline.items import each_item
from pyresize.pipeline.workers import Stopped, Workers

PATIENCE_SECONDS = 1.0  # for a thread that is stuck in the source or a loader; it then ends by itself


class _LookAhead:
    """The batches ahead of the caller. Its threads exist only while there is room for another batch."""

    def __init__(
        self,
        source: Iterator[Any],
        make: Callable[[list[Any], Workers], Any],
        batch_size: int,
        drop_last: bool,
        depth: int,
        threads: int,
    ) -> None:
        self._source: Iterator[Any] | None = source
        self._make, self._batch_size, self._drop_last = make, batch_size, drop_last
        self._depth, self._threads = depth, threads
        self._items: list[Any] = []  # of the batch under way
        self._items_done = 0
        self._ending: BaseException = StopIteration()
        self._ready: collections.deque[Any] = collections.deque()  # batches with their items, then an exception
        self._changed, self._stop = threading.Condition(), threading.Event()
        self._thread: threading.Thread | None = None
        self._running = self.has_ended = False
        self._process = os.getpid()

    def _gather_items(self) -> None:
        while self._source is not None and len(self._items) < self._batch_size:
            if self._stop.is_set():
                raise Stopped
            try:
                self._items.append(next(self._source))
            except BaseException as error:
                self._source, self._ending = None, error

    def _next_entry(self, start: Callable[[Callable[[], None], int], Any]) -> Any:
        self._gather_items()
        if len(self._items) < (self._batch_size if self._drop_last else 1):
            return self._ending
        batch = self._make(self._items, Workers(self._threads, start, self._stop, self._items_done))
        items, self._items = self._items, []
        self._items_done += len(items)
        return batch, items

    def _has_room(self) -> bool:
        return not (self.has_ended or self._stop.is_set()) and len(self._ready) < self._depth

    def _produce(self) -> None:
        with new_pool(max(self._threads - 1, 1)) as pool:
            going = True
            while going:
                try:
                    entries = [self._next_entry(lambda work, count: [pool.submit(work) for _ in range(count)])]
                except Stopped:
                    entries = []
                except BaseException as error:
                    entries = [error]
                with self._changed:
                    self._ready.extend(entries)
                    self.has_ended |= any(isinstance(entry, BaseException) for entry in entries)
                    going = self._running = self._has_room()
                    self._changed.notify_all()

    def _resume(self) -> None:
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

    def take(self) -> Any:
        if os.getpid() != self._process:
            raise RuntimeError(
                "stream: it was begun before a fork, and its threads stayed in the parent; make a new one"
            )
        with self._changed:
            self._resume()
            while not (self._ready or self.has_ended):
                if self._stop.is_set():  # by another thread
                    raise StopIteration
                self._changed.wait()
            entry = self._ready.popleft() if self._ready else StopIteration()
            self._resume()
        if isinstance(entry, BaseException):
            raise entry
        return entry

    def pause(self) -> None:
        if os.getpid() != self._process:  # its locks may be held for ever
            return
        self._stop.set()
        with self._changed:
            self._changed.notify_all()
        if self._thread and self._thread is not threading.current_thread():
            self._thread.join(PATIENCE_SECONDS)


class Stream:
    """Batches, from `Pipeline.stream`. Leaving a loop over it stops its threads.

    Each `for` over it is a new pass over the source. Over an iterator it goes on where the last one stopped.
    """

    def __init__(
        self,
        batcher: Batcher,
        items: Iterable[Any],
        batch_size: int,
        loader: Callable[[Any], Any] | None,
        prefetch: int,
        drop_last: bool,
        threads: int | None,
    ) -> None:
        self._batcher, self._loader, self._threads = batcher, loader, threads
        self._source, self._batch_size, self._prefetch, self._drop_last = items, batch_size, prefetch, drop_last
        self._was_looped = self._is_spent = self._gave_batches = False
        self._ahead = self._new_pass()

    def _new_pass(self) -> _LookAhead:
        batcher, loader = self._batcher, self._loader  # the threads must not keep the stream alive

        def make(items: list[Any], workers: Workers) -> Any:
            return batcher.make(items, loader, workers)

        threads = self._threads or get_num_threads()
        return _LookAhead(each_item(self._source), make, self._batch_size, self._drop_last, self._prefetch, threads)

    def __next__(self) -> Any:
        try:
            batch, items = self._ahead.take()
        except BaseException as error:
            self._is_spent |= isinstance(error, StopIteration) and self._ahead.has_ended
            self.close()
            raise
        try:
            self._gave_batches = True
            return self._batcher.finish(batch, items, self._threads)
        except StopIteration as error:
            raise RuntimeError("stream: a stage raised StopIteration") from error

    def __iter__(self) -> Iterator[Any]:
        if (self._was_looped or self._is_spent) and not isinstance(self._source, Iterator):
            self.close()
            self._ahead = self._new_pass()
        self._was_looped, is_again = True, self._is_spent and self._gave_batches
        try:
            while True:
                try:
                    batch = next(self)
                except StopIteration:
                    break
                is_again = False
                yield batch
        finally:
            self.close()
        if is_again and self._ahead.has_ended:
            raise RuntimeError(
                "stream: its source gave its items once, and is spent; pass a list, or make a new stream"
            )

    def close(self) -> None:
        """Stop the threads. Asking for another batch starts them again."""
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
        return (len(self._source) + (0 if self._drop_last else self._batch_size - 1)) // self._batch_size
