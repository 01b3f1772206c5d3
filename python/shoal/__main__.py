"""The `shoal` command."""

import os
import signal
import sys

from shoal import _core


def main() -> int:
    # Python has changed these two, and the command expects them as a shell leaves them.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return _core.command([b"shoal", *map(os.fsencode, sys.argv[1:])])


if __name__ == "__main__":
    sys.exit(main())
