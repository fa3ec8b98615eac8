"""Time a first install with no cache, by run.py and by pip: python benchmarks/install.py"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
NO_CACHE = {**os.environ, "PIP_NO_CACHE_DIR": "1", "UV_NO_CACHE": "1"}
PIP = Path(".venv", "Scripts" if os.name == "nt" else "bin", "pip")


def seconds(*commands: list[str]) -> float:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "checkout")
        shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__"))
        start = time.perf_counter()
        for program, *words in commands:
            command = [folder / program, *words]
            subprocess.run(command, cwd=folder, env=NO_CACHE, check=True, capture_output=True)
        return time.perf_counter() - start


if __name__ == "__main__":
    ours = seconds([sys.executable, "run.py", "--no-lab"])
    pip = seconds(
        [sys.executable, "-m", "venv", ".venv"],
        [str(PIP), "install", "-c", "constraints.txt", "-e", "."],
    )
    print(f"run.py {ours:.1f} s, pip {pip:.1f} s: {ours / pip:.2f} of pip's time")
