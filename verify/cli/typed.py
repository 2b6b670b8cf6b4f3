"""The words of the command line that stated the problem, so that a report can repeat them."""

import functools

import click

from verify.cli.options import problem_options


def typed_problem() -> list[str]:
    """The data, as an argument, and then each data or problem option that the user gave."""
    context = click.get_current_context()
    words: list[str] = []
    for option in _problem_parameters():
        name = option.name or ""
        if context.get_parameter_source(name) is not click.core.ParameterSource.COMMANDLINE:
            continue
        value, flag = context.params[name], option.opts[0]
        if name == "data":
            words.append(f"./{value}" if value.startswith("-") else value)
        elif getattr(option, "is_flag", False):
            words.append(flag)
        else:
            for text in map(str, value if option.multiple else [value]):
                words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return words


@functools.cache
def _problem_parameters() -> list[click.Parameter]:
    return click.command("any")(problem_options()(lambda problem: None)).params
