"""A worker process: it reads pickled calls from its parent, and writes back their outcomes."""

import io
import os
import pickle
import sys
import threading
import time


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def main() -> None:
    """Serve calls until the parent closes the pipe or dies."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a claim prints must not land among the replies.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="namereplace")
    threading.Thread(target=_exit_with, args=(os.getppid(),), daemon=True).start()
    while True:
        try:
            function, arguments = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        try:
            reply = pickle.dumps((True, function(*arguments)))
        except (Exception, KeyboardInterrupt) as error:
            reply = pickle.dumps((False, error))
        replies.write(reply)
        replies.flush()


if __name__ == "__main__":
    main()
