"""What the container action and the host action run."""

import sys

from bench.pipeline import main

if __name__ == "__main__":
    sys.exit(main())
