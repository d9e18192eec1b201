"""Install Cutterhead and start the portal. Arguments are passed to `cutterhead serve`."""

import os
import signal
import subprocess
import sys

from environment import PYTHON, install

if __name__ == "__main__":
    install("requirements.txt")
    serve = [str(PYTHON), "-m", "portal.cli", "serve", *sys.argv[1:]]
    if os.name != "nt":
        os.execv(PYTHON, serve)
    # Windows cannot replace a process. Ctrl-C reaches the portal itself; wait for it to stop.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(serve))
