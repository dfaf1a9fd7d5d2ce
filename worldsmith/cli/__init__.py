"""The `worldsmith` command. Each module here holds thin commands, and imports what is heavy only when it runs."""

import io
import os
import sys

import typer

from worldsmith.cli import bench, decide, worlds
from worldsmith.cli.output import print_error
from worldsmith.errors import WorldsmithError

app = typer.Typer(
    help="Make verified worlds with hidden rules, and measure whether a model can discover them by experiment.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    worlds.build,
    worlds.check,
    worlds.probe,
    decide.decide,
    worlds.grade,
    worlds.verify,
    bench.bench,
    bench.regrade,
):
    app.command()(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app()
    except WorldsmithError as error:
        print_error(str(error))
        sys.exit(error.exit_status)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
