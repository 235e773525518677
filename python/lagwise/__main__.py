"""``python -m lagwise`` is the ``lagwise`` command."""

import sys

from lagwise._cli.commands import main

if __name__ == "__main__":
    sys.exit(main())
