import sys

import pytest


def pytest_runtest_setup(item):
    if item.get_closest_marker("linux") and sys.platform != "linux":
        pytest.skip("needs fork, memory caps or a pseudo-terminal")
