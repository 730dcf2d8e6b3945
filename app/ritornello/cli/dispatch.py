"""Finds a command, runs it, and turns its errors into a line on stderr.

A command is the module of its name, with `configure(parser)` and `run(options) -> exit status`.
Only the one that is asked for is imported, so `--help` is instant.
"""

import argparse
import difflib
import importlib
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from ritornello import __version__
from ritornello.errors import RitornelloError

COMMANDS = {
    "analyze": "find bars and suggest labels for audio files",
    "convert": "write annotations in another format",
    "compare": "score the agreement of two annotations, or two folders of them",
    "stats": "measure a project or a corpus",
    "reduce": "reduce an annotation to one dimension",
    "evaluate": "score segmentation methods against references",
    "train": "fit a model",
    "models": "list, download and add pretrained models",
    "tunes": "recognise a tune across performances",
}


def paths_to_open(arguments: Sequence[str]) -> list[Path]:
    listing = "\n".join(f"  {name:10}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="ritornello",
        usage="ritornello [AUDIO | FOLDER | PROJECT]\n       ritornello COMMAND ...",
        description="Annotate the structure of music. With no command, opens the window.",
        epilog=f"commands, each with its own --help:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "paths", nargs="*", type=Path, metavar="PATH", help="audio, a folder of it, or a project"
    )
    parser.add_argument("--version", action="version", version=f"Ritornello {__version__}")
    paths = parser.parse_known_args(arguments)[0].paths
    for missing in (path for path in paths if not os.path.lexists(path)):
        meant = "".join(
            f" Did you mean {name}?" for name in difflib.get_close_matches(str(missing), COMMANDS, 1)
        )
        parser.exit(1, f"ritornello: {missing}: there is no such file, folder or command.{meant}\n")
    return parser.parse_args(arguments).paths


def run_command(name: str, arguments: Sequence[str]) -> int:
    command = importlib.import_module(f"ritornello.cli.{name}")
    parser = argparse.ArgumentParser(prog=f"ritornello {name}", description=command.__doc__)
    command.configure(parser)
    options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A pipe on Windows can't hold every label.
    try:
        return command.run(options)
    except RitornelloError as error:
        print(f"ritornello {name}: {error}", file=sys.stderr)
    except BrokenPipeError:
        return 0  # The reader, such as `head`, has all that it wants.
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        print(f"ritornello {name}: {where}{error.strerror or error}", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1
