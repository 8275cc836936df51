"""`python launch.py` starts PathLens; `python launch.py test` runs its tests.

Either one first makes .venv and installs what is missing. Other arguments go to the command line.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CUDA_BUILDS = "https://download.pytorch.org/whl/cu130"


def install(requirements: str) -> None:
    pins = (ROOT / "requirements.txt").read_text()
    wanted = hashlib.sha256((pins + (ROOT / requirements).read_text()).encode()).hexdigest()
    stamp = ENVIRONMENT / f"{requirements}.installed"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing into .venv. The first time takes a few minutes.", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet"]
    if os.name == "nt" and shutil.which("nvidia-smi"):  # PyPI's torch for Windows has no CUDA
        torch = next(line for line in pins.splitlines() if line.startswith("torch=="))
        subprocess.call([*pip, torch, "--index-url", CUDA_BUILDS])
    if subprocess.call([*pip, "-r", str(ROOT / requirements)], stdout=sys.stderr):
        sys.exit("The installation failed. Check the connection and the message above, then retry.")
    stamp.write_text(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("PathLens needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        install("requirements-dev.txt")
        return subprocess.call([str(PYTHON), "-m", "pytest", *arguments[1:]], cwd=ROOT)
    install("requirements.txt")
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.call([str(PYTHON), "-m", "core", *arguments], env=environment)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
