from pathlib import Path

import numpy as np
import pytest

import dynascope as ds

DECAY = {"equations": "du/dt = -r*u\nu(0) = 1\nr = 1", "dimensions": 1, "resolution": 8, "scheme": "rk4"}


def test_a_sweeps_cases_have_the_bits_that_they_have_alone(dish, backend, random):
    dish.write("v", 0.3 * random.random((32, 48)))
    vary = {"F": np.array([0.02, 0.03]), "k": ds.Range(0.05, 0.06, 3), "stencil": ["compact", "isotropic"]}
    cases = ds.sweep(dish.scene, vary, steps=40, backend=backend, out="study")
    assert len(cases["F"]) == 12 and set(cases["status"]) == {"done"}
    alone = ds.Run(dish.scene, {key: cases[key][7] for key in vary}, backend=backend).advance(40)
    assert (alone.state_hash, alone.metrics["v_mean"]) == (cases["state_hash"][7], cases["v_mean"][7])
    assert ds.Run("study/scene.toml").advance().steps == 40
    written = {file: file.read_text().split() for file in Path("study/cases").iterdir()}
    again = ds.sweep(dish.scene, vary, steps=40, backend=backend, out="study")
    assert np.array_equal(again["v_mean"], cases["v_mean"])
    assert all(file.read_text().split() == journal for file, journal in written.items())


def test_a_sweep_says_what_it_refuses_and_what_diverged():
    with pytest.raises(ds.InputError, match="not expected: untill=3"):
        ds.sweep("reaction", {"r": [1]}, parameters=DECAY, untill=3)
    with pytest.raises(ds.InputError, match="Did you mean 'r'"):
        ds.sweep("reaction", {"rr": [1, 2]}, parameters=DECAY, until=1)
    with pytest.warns(ds.SimulationWarning, match="1 diverged"):
        cases = ds.sweep("reaction", {"time_step": [0.1, 10]}, parameters=DECAY, steps=400)
    assert cases["status"].tolist() == ["done", "diverged"]


def test_a_fit_recovers_a_rate_from_arrays(backend):
    times = np.linspace(0.2, 2, 10)
    found = ds.fit(
        "reaction", {"r": (0.1, 3)}, {"u_mean": (times, np.exp(-0.7 * times))}, parameters=DECAY, backend=backend
    )
    assert found.parameters["r"] == found.scene["r"] == pytest.approx(0.7, rel=0.01)
    assert found.scene.end == {"until": times[-1]}


def test_a_grid_study_finds_second_order(backend):
    keys = {"equations": "du/dt = lap(u)\nu(0) = sin(2*pi*x)", "dimensions": 1, "size": [1, 1, 1], "resolution": 64}
    table = ds.converge(
        "reaction", parameters=keys | {"scheme": "rk4", "precision": "fp64"}, until=0.02, backend=backend
    )
    row = table["metric"].tolist().index("u_deviation")
    assert table["order"][row] == pytest.approx(2, abs=0.1)
    assert table["extrapolated"][row] == pytest.approx(np.exp(-0.08 * np.pi**2) / 2**0.5, rel=1e-4)


def test_validation_gives_its_table(backend):
    table = ds.validate("geometry", backend=backend)
    assert set(table["status"]) == {"pass"} and (abs(table["value"] - table["reference"]) <= table["tolerance"]).all()
    with pytest.raises(ds.InputError, match="there is no case"):
        ds.validate("nothing")
