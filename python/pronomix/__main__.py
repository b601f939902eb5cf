"""The `pronomix` command."""

import os
import signal
import sys

from pronomix import _native


def main() -> int:
    # Python's own handler would wait until the command has ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Without a desktop session, Mesa prints errors while it asks the display for its GPU.
    if "XDG_RUNTIME_DIR" not in os.environ:
        os.environ["NODEVICE_SELECT"] = "1"
    return _native.main(["pronomix", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
