import sys

from clustersum.cli import main

sys.exit(main())
