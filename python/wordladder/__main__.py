"""The `wordladder` command: the binary's own code, run inside Python."""

import os
import signal
import sys

from wordladder._engine import command


def main() -> None:
    """Runs the command and ends the process."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # As a Rust program does, so that no file is opened in a closed standard stream's place.
    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(spare, True)
    os.close(spare)
    arguments = sys.argv[1:]
    taken = max(0, len(sys.orig_argv) - len(arguments))
    os._exit(command(arguments, taken, (sys.executable, os.path.abspath(__file__))))


if __name__ == "__main__":
    main()
