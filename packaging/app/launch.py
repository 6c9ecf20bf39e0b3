"""The self-contained app's entry point, for the app itself and for its child processes."""

import os
import sys

from desktop_app import child_process

# On Windows, sys.stdout and sys.stderr are None in a program without a console.
sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115

if sys.argv[1:] == [child_process.FROZEN_FLAG]:
    child_process.run_child_process()
else:
    from desktop_app.cli import main

    sys.exit(main())
