"""Calls the user's code, plain or async, under a time limit."""

import asyncio
import inspect
import signal
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

DEFAULT_TIMEOUT = 600.0
Result = TypeVar("Result")


class TimedOut(BaseException):
    """Not an `Exception`, which a retry loop in the user's code would swallow."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"the call timed out: it did not return within {seconds:g} seconds")


CAUGHT = (Exception, SystemExit, asyncio.CancelledError, TimedOut)
"""What the user's code may raise without ending ours."""


class Caller:
    """With one worker, the user's code stays in the main thread, where it was imported: SQLite insists on that."""

    def __init__(self, workers: int = 1, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.workers, self._timeout = workers, timeout
        is_main = threading.current_thread() is threading.main_thread()
        self._is_inline = workers == 1 and is_main
        # One loop for the whole run, since async clients are bound to the loop that they were first used in.
        self._loop = asyncio.new_event_loop()
        self._background = None if self._is_inline and not _is_loop_running() else _in_thread(self._loop.run_forever)

    def submit(self, task: Callable[[], Result]) -> Future[Result]:
        return _in_thread(task) if self.workers > 1 else _run_into(task, Future())

    def call(self, function: Callable[[], Any], *, in_loop: bool = False, times: int = 1) -> Any:
        """`in_loop` for a plain function that makes async clients. `times` multiplies the time limit."""
        seconds = min(self._timeout * times, 1e6)

        async def inside() -> Any:
            return function()

        def resolved() -> Any:
            result = inside() if in_loop else function()
            return self._awaited(result, seconds) if inspect.isawaitable(result) else result

        if self._is_inline:
            with _alarm(seconds):
                return resolved()
        if not wait([future := _in_thread(resolved)], seconds).done:
            raise TimedOut(seconds)
        return future.result()

    def close(self) -> None:
        async def cancel_tasks() -> None:
            if tasks := [task for task in asyncio.all_tasks() if task is not asyncio.current_task() and task.cancel()]:
                await asyncio.wait(tasks)

        with suppress(TimedOut):
            self._timeout = 1
            self.call(cancel_tasks)
        if self._background:
            self._loop.call_soon_threadsafe(self._loop.stop)
            wait([self._background], 1)
        if not self._loop.is_running():
            self._loop.close()

    def _awaited(self, awaitable: Awaitable[Any], seconds: float) -> Any:
        outcome: Future[Any] = Future()

        async def settle() -> None:
            try:
                async with asyncio.timeout(seconds + 0.2):  # cancels it, just after its caller has given up
                    outcome.set_result(await awaitable)
            except BaseException as error:  # a SystemExit would end the loop
                outcome.set_exception(error)

        if self._background:
            asyncio.run_coroutine_threadsafe(settle(), self._loop)
        else:
            task = self._loop.create_task(settle())
            try:
                self._loop.run_until_complete(task)
            finally:
                task.cancel()
        return outcome.result()


def _is_loop_running() -> bool:
    with suppress(RuntimeError):
        return asyncio.get_running_loop().is_running()
    return False


def _run_into(task: Callable[[], Result], future: Future[Result]) -> Future[Result]:
    try:
        future.set_result(task())
    except BaseException as error:
        future.set_exception(error)
    return future


def _in_thread(task: Callable[[], Result]) -> Future[Result]:
    """Not in a pool, whose threads would keep the process alive while a call hangs."""
    future: Future[Result] = Future()
    threading.Thread(target=_run_into, args=(task, future), daemon=True).start()
    return future


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    def ring(*signal_and_frame: object) -> None:
        raise TimedOut(seconds)

    if not hasattr(signal, "setitimer"):  # Windows
        yield
        return
    handler = signal.signal(signal.SIGALRM, ring)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
