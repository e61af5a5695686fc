"""Helpers that several test files share."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
CASES = ROOT / "tests" / "cases"
SHARED_DATA = ROOT.parent / "shared" / "data"
KERASNER = [sys.executable, "-m", "kerasner"]

needs_corpora = pytest.mark.skipif(
    not SHARED_DATA.is_dir(), reason="the public corpora are not in ../shared/data"
)


def cli(*arguments, stdin=None, env=None, cwd=None, ok=True):
    """Run the command as a user would. It must succeed, or with ok=False fail without a traceback."""
    done = subprocess.run(
        [*KERASNER, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        cwd=cwd,
    )
    assert (done.returncode == 0) == ok, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done
