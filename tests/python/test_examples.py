import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


def output_of(name):
    done = subprocess.run([sys.executable, EXAMPLES / name, "--quick"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def results_of(name):
    return [float(number) for number in re.findall(r"= ([\d.]+)", output_of(name))]


def test_the_aerofoils_lift_and_drag_rise_with_its_angle():
    level, raised = ([float(cell) for cell in row.split()] for row in output_of("aerofoil_polar.py").splitlines()[1:])
    assert raised[1] > level[1] + 0.2 and raised[2] > level[2] > 0


def test_the_fit_recovers_the_reactions_coefficients():
    assert results_of("fit_reaction.py") == pytest.approx([0.8, 0.5], rel=0.02)


def test_the_calibrated_friction_is_within_the_range():
    assert 0.1 < results_of("calibrate_friction.py")[0] < 0.7


def test_the_network_learns_most_of_the_change():
    pytest.importorskip("torch")
    assert results_of("training_data.py")[0] < 0.5


def test_the_terrain_covers_its_grid():
    assert results_of("terrain.py") == [199 * 299 * 25]
    assert Path("terrain.ply").stat().st_size > 0 and Path("terrain.png").stat().st_size > 0
