"""`python -m inspector` is the `inspector` command."""

import sys
from pathlib import Path

if __name__ == "__main__":
    # `-m` puts the working directory first, where a user's own modules would shadow ours.
    if sys.path and Path(sys.path[0]) == Path.cwd():
        sys.path.append(sys.path.pop(0))

    from inspector.cli.main import main

    sys.exit(main())
