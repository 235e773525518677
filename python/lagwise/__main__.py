"""``python -m lagwise`` is the ``lagwise`` command."""

import sys

from lagwise._app.commands import main

if __name__ == "__main__":
    sys.exit(main())
