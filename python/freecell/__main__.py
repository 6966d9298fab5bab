"""`python -m freecell`."""

import sys

from freecell._cli import main

if __name__ == "__main__":
    sys.exit(main())
