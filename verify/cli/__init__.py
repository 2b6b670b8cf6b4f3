"""The ``verify`` command. Numerical libraries load only once a command runs."""

import importlib
import os
import sys
import traceback

import click

from verify.errors import VerifyError

# Each command lives in the module of its name, as ``command``.
COMMANDS = (
    "check",
    "analyze",
    "iterate",
    "expand",
    "certify",
    "recheck",
    "conjecture",
    "fuzz",
    "compare",
    "replay",
    "report",
    "claims",
    "datasets",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"verify.cli.{cmd_name}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="implicit-bias-workbench")
def cli() -> None:
    """Check "The Implicit Bias of Gradient Descent on Separable Data" by computation.

    Exit status: 0 holds or done; 1 refuted, contradicted or an invalid certificate; 2 bad input;
    3 inconclusive or inapplicable; 4 a fault in the workbench.
    """


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status. No error escapes as a traceback."""
    try:
        status = cli.main(arguments, prog_name="verify", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        return _failed(arguments, error.format_message(), 2, shown=True)
    except click.Abort:
        return _failed(arguments, "interrupted.", 130)
    except VerifyError as error:
        return _failed(arguments, str(error), error.exit_status)
    except Exception as error:
        if os.environ.get("VERIFY_DEBUG"):
            traceback.print_exc()
        message = (
            f"a fault in the workbench ({type(error).__name__}: {error}). "
            "Set VERIFY_DEBUG=1 to see where."
        )
        return _failed(arguments, message, 4)
    return status if isinstance(status, int) else 0


def _failed(arguments: list[str], message: str, status: int, shown: bool = False) -> int:
    from verify.cli.output import print_json

    if not shown:
        click.echo(f"verify: {message}", err=True)
    if "--json" in arguments:
        print_json({"schema": 1, "error": message, "status": status})
    return status


def main() -> None:
    """The console script."""
    # Matrices here are small, so BLAS threads only get in the way of our own processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.exit(run(sys.argv[1:]))
