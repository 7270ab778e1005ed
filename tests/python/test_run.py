import copy
import gc
import pickle
from pathlib import Path

import numpy as np
import pytest

import dynascope as ds

SMALL = {
    "angiogenesis/sprouts-2d": {"resolution": 64},
    "angiogenesis/vascular-tumour": {"resolution": 24},
    "fluid/cavity": {"resolution": 24, "reynolds": 50},
    "geometry/terrain": {"count": 500},
    "granular/heap": {"count": 300},
    "neural-gas/cloud": {"units": 100},
    "reaction/fisher-kpp": {"resolution": 100},
}


@pytest.mark.parametrize("preset", SMALL)
def test_each_simulation_has_the_bits_of_the_command_line(preset, backend, command_line):
    run = ds.Run(preset, SMALL[preset], backend=backend)
    for steps in (1, 0, 7, 22):
        run.advance(steps)
        outputs = dict(run.outputs)
    assert outputs and run.steps == 30
    summary = command_line(preset, "--steps=30", *[f"--set={key}={value}" for key, value in SMALL[preset].items()])
    assert run.state_hash == summary["state_hash"]
    assert {name: None if np.isnan(value) else value for name, value in run.metrics.items()} == summary["metrics"]


def test_a_time_is_landed_on_as_the_command_line_does(backend, command_line):
    run = ds.Run("reaction/fisher-kpp", backend=backend).advance(until=1.234)
    assert run.time == pytest.approx(1.234)
    assert run.state_hash == command_line("reaction/fisher-kpp", "--until=1.234")["state_hash"]
    assert run.advance().time == pytest.approx(24)


def test_the_saved_folder_repeats_every_kind_of_edit(dish, random, command_line, tmp_path):
    dish.write("v", 0.3 * random.random((32, 48)))
    dish.advance(30).set("F", 0.03)
    dish.paint("u", [(5, 5), (20, 9)], radius=3, value=0.5)
    dish.advance(250).write("u", np.asarray(dish.fields["u"])[::-1])
    dish.advance(20).save("results")
    assert dish.parameters["F"] == 0.03
    assert {"scene.toml", "series.csv", "summary.json", "results.pvd"} <= {
        each.name for each in Path("results").iterdir()
    }
    Path("results").rename("moved")
    assert command_line(tmp_path / "moved/scene.toml")["state_hash"] == dish.state_hash
    assert ds.Run("moved/scene.toml").advance().state_hash == dish.state_hash


def test_a_checkpoint_carries_the_arrays_that_were_written(dish, backend, random, command_line, tmp_path):
    dish.advance(10).write("v", 0.3 * random.random((32, 48)))
    dish.advance(10).checkpoint("saved.h5")
    dish.advance(30)
    assert ds.Run("saved.h5", backend=backend).advance(30).state_hash == dish.state_hash
    assert ds.Run(ds.Scene("saved.h5")).advance(50).state_hash == dish.state_hash
    assert command_line(tmp_path / "saved.h5", "--steps=50")["state_hash"] == dish.state_hash
    assert command_line(tmp_path / "again/scene.toml")["state_hash"] == dish.state_hash
    assert ds.Run("saved.h5", {"F": 0.02}).parameters["F"] == 0.02


def test_saving_replaces_only_its_own_results(dish):
    dish.save("results")
    dish.advance(5).save("results")
    other = dish.branch().advance(5)
    with pytest.raises(ds.InputError, match="another run's results"):
        other.save("results")
    other.save("results", force=True)
    with pytest.raises(ds.InputError, match="another run's results"):
        dish.save("results")
    Path("mine").mkdir()
    Path("mine/series.csv").write_text("my own")
    with pytest.raises(ds.InputError, match="was not written by a run"):
        dish.save("mine", force=True)
    assert Path("mine/series.csv").read_text() == "my own"


def test_a_branch_goes_its_own_way_and_outlasts_its_parent(backend):
    keys = {"resolution": 32, "probes.spot.type": "point"}
    parent = ds.Run("reaction/gray-scott", keys, backend=backend).advance(300)
    same, other = parent.branch(), copy.deepcopy(parent)
    other.set("k", 0.05)
    expected = parent.advance(100).state_hash, parent.series["v_mean"], parent.probes["spot"]["step"]
    del parent
    gc.collect()
    assert same.advance(100).state_hash == expected[0] != other.advance(100).state_hash
    assert np.array_equal(same.series["v_mean"], expected[1])
    assert np.array_equal(same.probes["spot"]["step"], expected[2])
    assert ds.Run(other.scene).advance(400).state_hash == other.state_hash


def test_the_series_does_not_depend_on_how_calls_are_divided(dish):
    other = dish.branch()
    for _ in range(10):
        other.advance(73)
    assert list(dish.advance(730).series["step"]) == [0, 200, 400, 600, 730]
    assert np.array_equal(dish.series["v_mean"], other.series["v_mean"])
    assert list(ds.Run(dish.scene, every=4).advance(9).series["step"]) == [0, 4, 8, 9]


def test_divergence_is_an_error_that_says_what_to_change(backend):
    run = ds.Run("reaction/gray-scott", {"resolution": 32, "size": [32] * 3, "time_step": 50}, backend=backend)
    for work in (lambda: run.advance(1000), lambda: run.advance(1), run.branch, lambda: run.checkpoint("bad.h5")):
        with pytest.raises(ds.DivergedError, match="time_step"):
            work()


@pytest.mark.parametrize(
    "work, error, words",
    [
        (lambda run: run.set("FF", 1), ds.InputError, "Did you mean 'F'"),
        (lambda run: run.set("F", float("nan")), ds.InputError, "F = "),
        (lambda run: run.set("F", None), TypeError, "NoneType"),
        (lambda run: run.set("resolution", 64), ds.InputError, "cannot change during a run"),
        (lambda run: run.advance(-1), ds.InputError, "steps is -1"),
        (lambda run: run.advance(10**30), ds.InputError, "steps is"),
        (lambda run: run.advance(1.5), TypeError, "whole number"),
        (lambda run: run.advance(1, until=2), ds.InputError, "only one"),
        (lambda run: run.advance(until=float("nan")), ds.InputError, "until"),
        (lambda run: run.advance(finished=True), ds.InputError, "never finishes"),
        (lambda run: run.paint("u", [(np.nan, 1)], radius=1), ds.InputError, "point"),
        (lambda run: run.remove_object("nothing"), ds.InputError, "no object"),
        (lambda run: run.fields["w"], KeyError, "u, v"),
        (lambda run: run.metrics["u_maen"], KeyError, "u_mean"),
        (lambda run: run.fields.__setitem__("u", 0), TypeError, "run.write"),
        (lambda run: run.parameters.__setitem__("F", 0), TypeError, "run.set"),
        (lambda run: pickle.dumps(run), TypeError, "checkpoint"),
        (lambda run: run.picture((1, 1)), ds.InputError, "16"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(dish, work, error, words):
    before = dish.state_hash, dish.scene.as_python()
    with pytest.raises(error, match=words):
        work(dish)
    assert (dish.state_hash, dish.scene.as_python()) == before


def test_a_key_with_no_effect_is_warned_of():
    with pytest.warns(ds.SimulationWarning, match="ring_width has no effect"):
        ds.Run("geometry/delaunay", {"count": 10, "generator": "uniform", "ring_width": 0.1})


def test_pictures_follow_the_state_and_the_view(dish):
    first = dish.picture((160, 120))
    assert first.shape == (120, 160, 3) and first.std() > 10
    assert not np.array_equal(first, dish.picture((160, 120), {"view.elevation": 20}))
    assert not np.array_equal(first, dish.advance(300).picture((160, 120)))
    dish.write("u", np.full((32, 48), 0.5))
    dish.save_picture("state.png", (160, 120))
    assert ds.Run("state.png").advance().state_hash == dish.state_hash
