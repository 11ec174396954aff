"""From a fresh clone to the demo or the tests, with nothing but Python 3.11 or newer.

    python3 packaging/bootstrap.py demo [OPTION...]
    python3 packaging/bootstrap.py test [PYTEST_OPTION...]

Both make or update .venv. On Debian and Ubuntu they also install missing system libraries.
"""

import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"


def run(*command, **options):
    if status := subprocess.call([str(word) for word in command], **options):
        sys.exit(status)


def install_system_packages(names):
    if not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return
    listing = subprocess.check_output(
        ["dpkg-query", "-W", "-f=${db:Status-Status} ${Package} ${Provides}\n"], text=True
    )
    # Newer releases rename some libraries, and provide the old name.
    present = {
        word
        for line in listing.splitlines()
        if line.startswith("installed ")
        for word in line.replace(",", " ").split()
    }
    if missing := [name for name in names if name not in present]:
        print("Installing system packages:", *missing, flush=True)
        as_root = [] if os.geteuid() == 0 else ["sudo"]
        if as_root and not shutil.which("sudo"):
            sys.exit(f"Ask an administrator to run: apt-get install {' '.join(missing)}")
        apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-y"]
        subprocess.call([*apt, "update"])  # One stale source mustn't stop the rest.
        run(*apt, "install", "--no-install-recommends", *missing)


def install_environment(extras):
    recipe = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + bytes(ROOT)
    stamp = ENVIRONMENT / f"installed{extras}-{hashlib.sha256(recipe).hexdigest()[:16]}"
    if stamp.exists():
        return
    print(f"Installing face3d into {ENVIRONMENT}", flush=True)
    run(sys.executable, "-m", "venv", ENVIRONMENT)
    run(PYTHON, "-m", "pip", "install", "-q", "-c", CONSTRAINTS, "-e", f".{extras}", cwd=ROOT)
    run(PYTHON, "-m", "compileall", "-q", ROOT / "face3d_gui")
    # Its trial run compiles the hot loops, so that the first real job needn't.
    subprocess.call([PYTHON, "-m", "face3d_gui", "doctor"])
    stamp.touch()


def main(words):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("face3d needs Python 3.11 or newer.")
    if words[:1] not in (["demo"], ["test"]):
        sys.exit(__doc__)
    testing = words[0] == "test"
    sys.path.insert(0, str(ROOT))
    from face3d_gui.system import DEBIAN_PACKAGES

    packages = [*DEBIAN_PACKAGES, *(["xvfb", "xauth"] if testing else [])]
    if importlib.util.find_spec("ensurepip") is None:
        packages.append(f"python3.{sys.version_info.minor}-venv")
    install_system_packages(packages)
    install_environment("[test]" if testing else "")
    if testing:
        run(PYTHON, "-m", "pytest", "-n", "auto", "--dist", "loadfile", *words[1:], cwd=ROOT)
    else:
        run(PYTHON, "-m", "face3d_gui", *words)


if __name__ == "__main__":
    main(sys.argv[1:])
