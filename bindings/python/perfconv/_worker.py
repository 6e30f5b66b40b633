"""Runs a call of the library on a thread of its own, while the caller's thread waits.

Python handles Ctrl-C only between bytecodes of the main thread, so a thread that is inside the library would not
notice it. The waiting thread does, and cancels the job. It also runs all of the user's callbacks, whichever of the
library's threads asks for them. So a file object or a provider is used only by the thread that passed it in, and
Ctrl-C also ends a read that blocks.
"""

import queue
import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")

_POLL_SECONDS = 0.05  # On Windows, Ctrl-C does not end a wait.


class _Errand(Generic[T]):
    def __init__(self, function: Callable[[], T], failure: T) -> None:
        self.function = function
        self.result = failure
        self.done = threading.Event()


class Worker:
    """For one call."""

    def __init__(self, cancel: Callable[[], None], timeout: float | None) -> None:
        self._cancel = cancel
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._errands: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._claim = threading.Lock()  # Of the call: either the thread makes it, or the caller calls it off.
        self._is_over = False
        self._interruption: BaseException | None = None
        self.has_timed_out = False
        self.callback_error: Exception | None = None

    def ask(self, function: Callable[[], T], failure: T) -> T:
        """Has the caller's thread run `function`. Gives `failure` if that raises, or the job is interrupted."""
        errand = _Errand(function, failure)
        self._errands.put(lambda: self._run_errand(errand))
        while not errand.done.wait(_POLL_SECONDS) and not self._interruption:
            pass
        return errand.result

    def run(self, call: Callable[[], None]) -> None:
        """Returns or raises only once the library has returned, since it may be using the caller's memory."""
        thread: threading.Thread | None = threading.Thread(target=self._work, args=[call], name="perfconv")
        while not self._is_over:
            try:
                if thread:
                    starting, thread = thread, None
                    starting.start()
                self._serve()
            except BaseException as error:
                self._cancel()
                self._interruption = self._interruption or error
                if self._claim.acquire(blocking=False):
                    self._is_over = True
        if self._interruption:
            raise self._interruption

    def _work(self, call: Callable[[], None]) -> None:
        if not self._claim.acquire(blocking=False):
            return
        try:
            call()
        except BaseException as error:
            self._interruption = self._interruption or error
        finally:
            self._is_over = True
            self._errands.put(lambda: None)

    def _serve(self) -> None:
        while not self._is_over:
            if self._deadline is not None and time.monotonic() >= self._deadline and not self.has_timed_out:
                self.has_timed_out = True
                self._cancel()
            try:
                errand = self._errands.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if not self._interruption:  # Else whoever asked has given up, and its buffer is gone.
                errand()

    def _run_errand(self, errand: _Errand[T]) -> None:
        try:
            errand.result = errand.function()
        except Exception as error:
            self.callback_error = error
        errand.done.set()
