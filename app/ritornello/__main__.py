"""The entry point: a command runs without a display, and anything else opens the window."""

import gc
import os
import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    # Our matrices are small. More threads gain nothing, and on a busy machine they double the time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from ritornello.cli import dispatch

    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and arguments[0] in dispatch.COMMANDS:
        return dispatch.run_command(arguments[0], arguments[1:])
    paths = dispatch.paths_to_open(arguments)
    gc.disable()  # Until the window shows: starting makes many objects and no garbage.
    from ritornello.ui.application import run

    return run(paths)


if __name__ == "__main__":
    from multiprocessing import freeze_support

    freeze_support()
    sys.exit(main())
