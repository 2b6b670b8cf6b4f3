"""The ``verify`` command. Numerical libraries load only once a command runs."""

import os
import sys

import click

from verify.cli import on_claims, on_data, on_files
from verify.cli.output import json_text, progress
from verify.errors import VerifyError, fault_text


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="implicit-bias-workbench")
def cli() -> None:
    """Check "The Implicit Bias of Gradient Descent on Separable Data" by computation.

    Exit status: 0 holds or done; 1 refuted, contradicted or an invalid certificate; 2 bad input;
    3 inconclusive or inapplicable; 4 a fault in the workbench.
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
        return _failed(arguments, f"{fault_text(error)}. Set VERIFY_DEBUG=1 to see where.", 4)
    return status if isinstance(status, int) else 0


def _failed(arguments: list[str], message: str, status: int, shown: bool = False) -> int:
    if not shown:
        click.echo(f"verify: {message}", err=True)
    if "--json" in arguments:
        click.echo(json_text({"schema": 1, "error": message, "status": status}))
    return status


def main() -> None:
    """The console script."""
    # Matrices here are small, so BLAS threads only get in the way of our own processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.exit(run(sys.argv[1:]))
