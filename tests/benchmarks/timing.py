"""What the speed benchmarks share."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def timed(work, *arguments, **options):
    """Return the seconds that a call takes, and its result."""
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


def command(*arguments):
    """Return the seconds and peak GB of a whole kgharvest process with an empty cache."""
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "kgharvest", *map(str, arguments)],
            env=os.environ | {"KGHARVEST_CACHE": cache},
            stdout=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, arguments
        return time.perf_counter() - start, usage.ru_maxrss / 2**20


def data_folder():
    """Return the folder of public data sets, which is a benchmark's first argument."""
    if len(sys.argv) < 2:
        sys.exit(f"usage: {sys.argv[0]} DATA")
    return Path(sys.argv[1])
