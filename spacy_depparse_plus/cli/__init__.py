"""The `depparse-plus` command."""

import gc
import os
import re
import sys
from concurrent.futures import BrokenExecutor

import typer

from . import benchmark, evaluate, finetune, parse, view, workflow

app = typer.Typer(
    help="Dependency parsing of German and Turkish with spaCy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(parse.parse)
app.command()(view.view)
app.command()(evaluate.evaluate)
app.command()(benchmark.benchmark)
app.command()(finetune.finetune)
app.add_typer(workflow.app, name="workflow")


def main() -> None:
    run(app, "depparse-plus")


def run(commands: typer.Typer, name: str) -> None:
    """Run the command that the arguments name, and end a failure with its message."""
    # On Windows, `spacy project` leaves the quotes on an argument.
    arguments = [re.sub(r'^"([^"]*)"$', r"\1", argument) for argument in sys.argv[1:]]
    gc.freeze()  # or each full collection walks all that torch and spaCy have imported
    try:
        commands(arguments, prog_name=name)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit flush fails
        sys.exit(1)
    except BrokenExecutor:
        sys.exit("error: a worker process was killed, perhaps for lack of memory.")
    except (ValueError, OSError, ImportError, EOFError) as error:
        sys.exit(f"error: {error}")
