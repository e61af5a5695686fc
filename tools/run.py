"""Set up .venv in the checkout, then run the demo or the tests. Needs only Python.

python3 tools/run.py demo
python3 tools/run.py test [PYTEST OPTIONS]
"""

import itertools
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(*arguments: object) -> None:
    print("$", *arguments, file=sys.stderr, flush=True)
    if code := subprocess.call([PYTHON, "-m", *map(str, arguments)], cwd=ROOT):
        sys.exit(code)


def main() -> None:
    if sys.argv[1:2] not in (["demo"], ["test"]):
        sys.exit(__doc__)
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    run("pip", "install", "--quiet", "--editable", ".[train]" if sys.argv[1] == "demo" else ".[dev]")
    if sys.argv[1] == "test":
        run("pytest", *sys.argv[2:])
        return
    names = itertools.chain(["runs/demo"], (f"runs/demo-{number}" for number in itertools.count(2)))
    folder = next(name for name in names if not (ROOT / name).exists())
    run("kerasner", "train", "--dataset", "demo", "--output", folder)
    run("kerasner", "tag", "--model", f"{folder}/model.onnx", "--text", "Ada flew to New York.")


if __name__ == "__main__":
    main()
