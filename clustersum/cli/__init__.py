"""The commands. Each imports what it needs only when it runs, so that --help is instant."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from clustersum.cli.parser import build_parser
from clustersum.errors import INTERRUPTED, ClustersumError


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        given = vars(build_parser().parse_args(arguments))
        import_module(f"clustersum.cli.{given.pop('command')}").run(given)
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except ClustersumError as error:
        print("clustersum:", *str(error).splitlines(), file=sys.stderr)
        return error.exit_code
    except OSError as error:
        print(f"clustersum: {error}", file=sys.stderr)
        return ClustersumError.exit_code
    except KeyboardInterrupt:
        print("clustersum: interrupted", file=sys.stderr)
        return INTERRUPTED
    return 0
