"""The code in the README and the docs runs. `.ci/docs` checks the links, and runs the notebook."""

import json
import re

import pytest
from doc_blocks import ROOT, python_source, run_page

import freecell as fc

# These need heavy packages, so tests under tests/external run them.
HEAVY_PAGES = {
    "training.md",
    "frameworks.md",
    "jax.md",
}
# So do the blocks that name these, where tests/external runs the whole page.
HEAVY_BLOCKS = ("from distributed", "freecell.minari")
# The prose of these pages explains what their code prints, so that has to be current.
WORKED_EXAMPLES = {"README.md", "comparing.md", "environments.md", "evaluation.md"}
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if page.name not in HEAVY_PAGES and python_source(page)
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_runs(page, tmp_path):
    printed = run_page(page, tmp_path, HEAVY_BLOCKS)
    if page.name in WORKED_EXAMPLES:
        shown = re.findall(r"^```text\n(.*?)^```$", page.read_text("utf-8"), re.S | re.M)
        assert shown
        assert [block for block in shown if block not in printed] == []


def test_the_api_reference_has_every_public_name():
    pages = "".join(page.read_text("utf-8") for page in (ROOT / "docs/api").glob("*.rst"))
    listed = re.findall(r"^\.\. (?:auto)?(?:class|data|exception|function):: (\w+)", pages, re.M)
    assert set(fc.__all__) - set(listed) == set()


def test_the_tutorial_is_stored_without_outputs():
    cells = json.loads((ROOT / "docs/tutorial.ipynb").read_text("utf-8"))["cells"]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    assert code
    assert [cell["id"] for cell in code if cell["outputs"] or cell["execution_count"]] == []


def test_a_failing_block_is_reported_at_its_line(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# Title\n```python\nx = 1\n```\ntext\n```python\nassert x == 2\n```\n")
    with pytest.raises(AssertionError, match="line 7"):
        run_page(page, tmp_path)
