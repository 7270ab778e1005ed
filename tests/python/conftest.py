import json
import subprocess
import sys

import numpy as np
import pytest

import dynascope as ds
from dynascope._program import program


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "ignore::dynascope.SimulationWarning")


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    if request.param == "cuda" and ds.default_backend() != "cuda":
        pytest.skip("no GPU")
    return request.param


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def random():
    return np.random.default_rng(7)


@pytest.fixture
def command_line(tmp_path):
    """Runs a scene or a checkpoint with the program, and returns its summary."""

    def run(source, *arguments):
        words = [program(), "run", str(source), "--out", str(tmp_path / "again"), "--force", *arguments]
        done = subprocess.run(words, capture_output=True, text=True, cwd="/")
        assert done.returncode == 0, done.stderr
        return json.loads((tmp_path / "again" / "summary.json").read_text())

    return run


@pytest.fixture
def python():
    """Runs a script in an interpreter of its own, and returns what it printed."""

    def run(code, **options):
        done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=200, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def dish(backend):
    return ds.Run("reaction/gray-scott", {"resolution": 48, "size": [48, 32, 32]}, backend=backend)


@pytest.fixture
def box():
    """A cube of side 1 about the origin, as points and triangles."""
    hull = ds.convex_hull(np.array(np.meshgrid(*[[-0.5, 0.5]] * 3)).reshape(3, -1).T)
    return hull.points, hull.simplices
