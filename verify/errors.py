"""The errors that the workbench raises, each with the exit status that it stands for."""

import os
import traceback


class VerifyError(Exception):
    """Any error with a message written for the user."""

    exit_status = 4


class InputError(VerifyError, ValueError):
    """A file, option or argument cannot be used. The message says what to change."""

    exit_status = 2


class Diverged(InputError):
    """The iterates blow up, so there is no value to report. A smaller step helps."""


class OutOfReach(InputError):
    """A rule that takes every step was asked for more steps than its limit."""


class DiskFull(InputError):
    """The disk or the quota has no room for an output. 74 is EX_IOERR of sysexits.h."""

    exit_status = 74


class Inconclusive(VerifyError):
    """The method cannot decide: precision, horizon or budget ran out. The message says which."""

    exit_status = 3


class Inapplicable(VerifyError):
    """An assumption that the question needs is false here. The message names it."""

    exit_status = 3


class InternalFault(VerifyError):
    """The workbench caught itself in a mistake. This is never evidence about the paper."""


def fault_text(error: BaseException) -> str:
    """Words for an exception that nothing expected. With VERIFY_DEBUG, also show its traceback."""
    if os.environ.get("VERIFY_DEBUG"):
        traceback.print_exception(error)
    return f"a fault in the workbench ({type(error).__name__}: {error})"
