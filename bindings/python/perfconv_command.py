"""The wheel's `perfconv` command: it becomes the native program. It is no part of the package, to start quickly."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(os.path.abspath(__file__)), "perfconv", "native", "perfconv")
    if sys.platform == "win32":  # There, no process can become another.
        import subprocess

        signal.signal(signal.SIGINT, lambda *_: None)  # The program gets Ctrl-C too, and tidies up.
        sys.exit(subprocess.call([program + ".exe", *sys.argv[1:]]))
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(program, ["perfconv", *sys.argv[1:]])
