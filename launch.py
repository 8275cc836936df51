"""`python launch.py` starts PathLens; `python launch.py test` runs its tests.

Either one first makes .venv and installs what is missing. Other arguments go to the command line.
`python launch.py install text` adds what reads text by meaning.
"""

from __future__ import annotations  # so that an old Python gets as far as the message about it

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CUDA_BUILDS = "https://download.pytorch.org/whl/cu130"
EXTRAS = {"text": "requirements-text.txt"}
# What the pinned torch has wheels for.
OLDEST_PYTHON = (3, 11)
NEWEST_PYTHON = (3, 14)
OLDEST_MACOS = 14
# Beyond this, torch's deepest file passes Windows' limit of 260 characters.
LONGEST_WINDOWS_PATH = 60


def obstacle(python: tuple[int, int], system: str, machine: str, macos: str) -> str | None:
    """Why the packages cannot be installed on such a computer, and what to do."""
    if not OLDEST_PYTHON <= python <= NEWEST_PYTHON:
        return (
            f"PathLens needs Python 3.{OLDEST_PYTHON[1]} to 3.{NEWEST_PYTHON[1]}, and this is "
            f"{python[0]}.{python[1]}. Install one of those from python.org, and use it."
        )
    if system == "Darwin" and machine != "arm64":
        return (
            "Torch has no build for Intel Macs. If this Mac has an Apple chip, install Python for "
            "Apple silicon. Otherwise run PathLens on Linux, for example in a virtual machine."
        )
    if system == "Darwin" and int(macos.partition(".")[0] or OLDEST_MACOS) < OLDEST_MACOS:
        return f"Torch needs macOS {OLDEST_MACOS} or later, and this is {macos}. Update macOS."
    if system == "Windows" and machine != "amd64":
        return (
            "Torch needs a 64-bit Python for Intel and AMD, which also runs on ARM. Install that."
        )
    return None


def allows_long_paths() -> bool:
    if sys.platform == "win32":
        import ctypes

        check = getattr(ctypes.windll.ntdll, "RtlAreLongPathsEnabled", None)
        return bool(check and check() & 0xFF)
    return True


def check_computer() -> None:
    system = platform.system()
    # On Windows, Python's own kind counts: one for Intel also runs on ARM.
    machine = (
        sysconfig.get_platform().rpartition("-")[2] if system == "Windows" else platform.machine()
    )
    said = obstacle(sys.version_info[:2], system, machine, platform.mac_ver()[0])
    if said:
        sys.exit(said)
    if len(str(ROOT)) > LONGEST_WINDOWS_PATH and not allows_long_paths():
        sys.exit(
            f"This folder's path has {len(str(ROOT))} characters, so some files would pass "
            "Windows' limit. Move it to a short path such as C:\\PathLens, or turn on long paths."
        )


def pins_of(requirements: str) -> str:
    """With those of the files that it includes."""
    lines = (ROOT / requirements).read_text().splitlines()
    return "\n".join(pins_of(line[3:]) if line.startswith("-r ") else line for line in lines)


def stamp_of(requirements: str) -> Path:
    return ENVIRONMENT / f"{requirements}.installed"


def install(requirements: str) -> None:
    pins = pins_of(requirements)
    wanted = hashlib.sha256(pins.encode()).hexdigest()
    stamp = stamp_of(requirements)
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    check_computer()
    print("Installing into .venv. The first time takes a few minutes.", file=sys.stderr)
    unfinished = ENVIRONMENT / "unfinished"
    if unfinished.exists() or not PYTHON.exists():  # it may be of a Python that could not install
        venv.create(ENVIRONMENT, with_pip=True, clear=True)
        unfinished.touch()
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet"]
    if needs_cuda_build():
        torch = next(line for line in pins.splitlines() if line.startswith("torch=="))
        if subprocess.call([*pip, torch, "--index-url", CUDA_BUILDS], stdout=sys.stderr):
            sys.exit(
                f"Torch for the NVIDIA GPU could not be installed from {CUDA_BUILDS}. Try again, "
                "or set PATHLENS_CPU_ONLY=1 to do without the GPU."
            )
    if subprocess.call([*pip, "-r", str(ROOT / requirements)], stdout=sys.stderr):
        sys.exit(
            "The installation failed, and the message above says why. It needs a connection and "
            "several gigabytes of free space. Start this again to retry."
        )
    unfinished.unlink(missing_ok=True)
    stamp.write_text(wanted)


def install_extras(names: list[str]) -> int:
    for name in names:
        if name not in EXTRAS:
            sys.exit(f"There is no extra '{name}'. Choose from: {', '.join(EXTRAS)}.")
    for requirements in ("requirements.txt", *(EXTRAS[name] for name in names)):
        install(requirements)
    print("It is installed.", file=sys.stderr)
    return 0


def needs_cuda_build() -> bool:
    """PyPI's torch for Windows has no CUDA."""
    has_card = platform.system() == "Windows" and bool(shutil.which("nvidia-smi"))
    return has_card and not os.environ.get("PATHLENS_CPU_ONLY")


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["test"]:
        install("requirements-dev.txt")
        return subprocess.call([str(PYTHON), "-m", "pytest", *arguments[1:]], cwd=ROOT)
    if arguments[:1] == ["install"]:
        return install_extras(arguments[1:])
    install("requirements.txt")
    for requirements in EXTRAS.values():  # one that was installed follows its pins
        if stamp_of(requirements).exists():
            install(requirements)
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.call([str(PYTHON), "-m", "core", *arguments], env=environment)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
