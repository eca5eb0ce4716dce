"""What the container action and the host action run."""

import sys

from bench.ci.github.action import main

if __name__ == "__main__":
    sys.exit(main())
