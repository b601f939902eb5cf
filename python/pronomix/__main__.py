"""The `pronomix` command."""

import signal
import sys

from pronomix import _native


def main() -> int:
    # Python's own handler would wait until the command has ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["pronomix", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
