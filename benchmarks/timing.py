"""Whole processes, timed from outside, in environments of their own."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
HOME = Path(tempfile.gettempdir()) / "pytest-recon-benchmarks"


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str
    status: int


def environment(name: str, *packages: str) -> Path:
    """The `bin` folder of a virtual environment that holds these packages."""
    folder = HOME / name
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "-q", *packages], check=True)
    return folder / "bin"


def timed(command: list[object], folder: Path, **variables: str) -> Timing:
    """It sees no key, proxy or setting of the caller's, so no remote feature can switch on."""
    clean = {"PATH": os.defpath, "HOME": str(HOME), "LANG": "C.UTF-8", **variables}
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        words = list(map(str, command))
        process = subprocess.Popen(words, cwd=folder, env=clean, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(max(0, output.tell() - 5000))
        tail = output.read().decode(errors="replace")
    cpu = usage.ru_utime + usage.ru_stime
    return Timing(seconds, cpu, usage.ru_maxrss / 1024, tail, process.returncode)
