"""`python -m mini_ecs`, the same as the `mini-ecs` command."""

import sys

from mini_ecs.cli import main

if __name__ == "__main__":
    sys.exit(main())
