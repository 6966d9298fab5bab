"""Runs the Python blocks of a Markdown page as a reader would: in order, in one namespace."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
_BLOCK = re.compile(r"^```python\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def python_source(page, without=()):
    """The page's Python blocks as one script, with each line at its number on the page.

    A block that has any of the words in `without` is left out.
    """
    text, source = Path(page).read_text(encoding="utf-8"), ""
    for block in _BLOCK.finditer(text):
        if any(word in block[1] for word in without):
            continue
        source += "\n" * (text.count("\n", 0, block.start(1)) - source.count("\n")) + block[1]
    return source


def run_page(page, folder, without=()):
    """Runs the page in a fresh interpreter in `folder`, and fails with its output if it does."""
    script = Path(folder) / f"{Path(page).stem}_page.py"
    script.write_text(python_source(page, without), encoding="utf-8")
    result = subprocess.run(
        [sys.executable, script],
        cwd=folder,
        env={**os.environ, "MPLBACKEND": "Agg", "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert result.returncode == 0, f"{page} failed:\n{result.stdout}\n{result.stderr}"
    return result.stdout
