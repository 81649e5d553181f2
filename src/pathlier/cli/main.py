"""The entry point, and what each kind of failure prints and exits with."""

import atexit
import gc
import io
import os
import shlex
import sys
from collections.abc import Sequence

from pathlier.cli.parser import build_parser
from pathlier.errors import InputError, PathlierError

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as in the result files, whatever the locale
    # pathlier's own threads do the parallel work, and BLAS starts faster without its pool.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # imports and figures make many objects and little garbage
    atexit.register(gc.freeze)  # nor need they be collected one by one at the exit
    flags = vars(build_parser().parse_args(arguments or ["--help"]))
    try:
        return flags.pop("run")(flags, shlex.join(["pathlier", *arguments])) or 0
    except InputError as error:
        return _stop(str(error), BAD_INPUT)
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except PathlierError as error:
        return _stop(str(error), FAILED)
    except OSError as error:
        return _stop(f"{error}. Earlier results are untouched. Check the free space and permissions.", FAILED)
    except MemoryError:
        return _stop("Out of memory. Use fewer --jobs, samples or layers.", FAILED)
    except KeyboardInterrupt:
        _stop("Interrupted. Earlier results are untouched.", INTERRUPTED)
        os._exit(INTERRUPTED)  # a normal exit would wait for the running threads


def _stop(message: str, status: int) -> int:
    print(f"pathlier: {message}", file=sys.stderr, flush=True)
    return status
