"""The ``verify`` command. Numerical libraries load only once a command runs."""

import io
import json
import os
import signal
import sys
from contextlib import suppress
from typing import Any

import click

from verify.cli import on_claims, on_data, on_files
from verify.cli.output import Context, progress, remark
from verify.cli.watchdog import INTERRUPTED, watched
from verify.errors import DiskFull, VerifyError, fault_text
from verify.files import unwritable
from verify.interrupts import heeded

_CLOSED_PIPE = 141


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="implicit-bias-workbench")
def cli() -> None:
    """Check "The Implicit Bias of Gradient Descent on Separable Data" by computation.

    Exit status: 0 holds or done; 1 refuted, contradicted or an invalid certificate; 2 bad input;
    3 inconclusive or inapplicable; 4 a fault in the workbench; 74 a full disk; 130 interrupted;
    141 a closed pipe.
    """


_json_option = click.option(
    "--json",
    is_flag=True,
    expose_value=False,
    callback=lambda context, _, given: context.meta.update(json=given),
    help="Print one JSON object and nothing else.",
)
for _module in (on_claims, on_data, on_files):
    for _command in vars(_module).values():
        if isinstance(_command, click.Command) and _command.callback:
            _command.callback = progress(f"verify {_command.name}")(_command.callback)
            cli.add_command(_json_option(_command))
for _command in (cli, *cli.commands.values()):
    _command.context_class = Context


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status. No error escapes as a traceback."""
    try:
        # Not ``cli.main``, which gives a closed pipe the status of a refuted claim.
        with heeded(), cli.make_context("verify", list(arguments)) as context:
            status = cli.invoke(context)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show(sys.stderr)
        return _failed(arguments, error, error.format_message(), 2)
    except KeyboardInterrupt as error:
        message = " ".join(["interrupted.", *getattr(error, "__notes__", ())])
        return _failed(arguments, error, message, INTERRUPTED)
    except VerifyError as error:
        return _failed(arguments, error, str(error), error.exit_status)
    except BrokenPipeError:
        return _CLOSED_PIPE
    except Exception as error:
        if isinstance(error, OSError) and type(full := unwritable("the output", error)) is DiskFull:
            return _failed(arguments, error, str(full), full.exit_status)
        if isinstance(error, UnicodeEncodeError) and error.reason == "surrogates not allowed":
            message = "a name or an argument is not valid UTF-8, and cannot be stored. Change it."
            return _failed(arguments, error, message, 2)
        message = f"{fault_text(error)}. Set VERIFY_DEBUG=1 to see where."
        return _failed(arguments, error, message, 4)
    return status if isinstance(status, int) else 0


def _failed(arguments: list[str], error: BaseException, message: str, status: int) -> int:
    """Say why the command failed, after any iterates that it had reached."""
    reached: Any = getattr(error, "iterates", ())
    try:
        if "--json" in arguments:
            answer = reached.to_json() if len(reached) else {"schema": 1}
            click.echo(json.dumps(answer | {"error": message, "status": status}, indent=2))
        elif len(reached):
            click.echo(reached, sys.stdout)
    finally:
        if not isinstance(error, click.ClickException):
            remark(f"verify: {message}")
    return status


def main() -> None:
    """The console script."""
    # Matrices here are small, so BLAS threads only get in the way of our own processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if "_VERIFY_COMPLETE" in os.environ:  # A shell asks Click to complete a word.
        cli.main(prog_name="verify")
    streams = [s for s in (sys.stdout, sys.stderr) if isinstance(s, io.TextIOWrapper)]
    for stream in streams:
        stream.reconfigure(errors="namereplace")
    try:
        with watched():
            status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = INTERRUPTED
    except OSError as error:  # Not even the reason could be written.
        status = _CLOSED_PIPE if isinstance(error, BrokenPipeError) else DiskFull.exit_status
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The work is over.
    for stream in streams:
        try:
            stream.flush()
        except OSError:
            with suppress(OSError):
                stream.close()  # Or Python tries again as it exits, and changes the status.
    sys.exit(status)
