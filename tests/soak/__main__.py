"""The entry point of `python tests/soak`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[1])
    from soak.runner import main

    sys.exit(main())
