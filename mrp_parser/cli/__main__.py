"""`python -m mrp_parser.cli`, for where the `mrp-parser` script is not on the path."""

import sys

from mrp_parser.cli import main

if __name__ == "__main__":
    sys.exit(main())
