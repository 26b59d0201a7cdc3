"""spark-submit jobs/stories.py --input PATH --output PATH [options]"""

import sys

from clustersum.cli import main

if __name__ == "__main__":
    sys.exit(main(["stories", *sys.argv[1:]]))
