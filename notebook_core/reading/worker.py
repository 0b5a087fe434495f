"""The program that a child process runs: take a task from standard input, reply on standard output."""

import faulthandler
import logging
import os
import pickle
import pkgutil
import signal
import sys
import threading
import time
import traceback
import warnings
from contextlib import suppress
from typing import IO

import psutil

from notebook_core.errors import NotebookError
from notebook_core.reading.child import Reply, Task

_PROGRESS_SECONDS = 0.2
_GRACE_SECONDS = 10


def main(parent_id: int, priority: str) -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    # Whatever a parser prints must not end up among the replies.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    # Ctrl-C reaches the whole process group, and would otherwise make a sound file look damaged.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Parsers remark on every flaw of a file, which is nothing the user can act on.
    warnings.simplefilter("ignore")
    logging.disable(logging.ERROR)
    if priority == "low":
        with suppress(psutil.Error):
            psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
    threading.Thread(target=_exit_with, args=(parent_id,), daemon=True).start()
    with suppress(EOFError, BrokenPipeError):
        while True:
            _send(replies, _run(pickle.load(sys.stdin.buffer), replies))


def _run(task: Task, replies: IO[bytes]) -> Reply:
    last_report = 0.0

    def report(done: int, total: int) -> None:
        nonlocal last_report
        if done == total or time.monotonic() - last_report > _PROGRESS_SECONDS:
            last_report = time.monotonic()
            _arm_watchdog(task)
            _send(replies, Reply("progress", (done, total)))

    _arm_watchdog(task)
    try:
        arguments = (*task.arguments, report) if task.reports_progress else task.arguments
        return Reply("result", pkgutil.resolve_name(task.function)(*arguments))
    except NotebookError as error:
        return Reply("refusal", error)
    except MemoryError:
        return Reply("memory")
    except Exception:  # noqa: BLE001 - the process boundary: a parser can raise anything at a damaged file
        return Reply("error", traceback.format_exc())
    finally:
        faulthandler.cancel_dump_traceback_later()


def _arm_watchdog(task: Task) -> None:
    """End an orphan that is stuck in C code, where it holds the interpreter lock and `_exit_with` cannot run."""
    faulthandler.dump_traceback_later(task.seconds + _GRACE_SECONDS, exit=True)


def _send(replies: IO[bytes], reply: Reply) -> None:
    pickle.dump(reply, replies)
    replies.flush()


def _exit_with(parent_id: int) -> None:
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
