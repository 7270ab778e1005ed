import shutil
from pathlib import Path

import numpy as np
import pytest

import dynascope as ds

LAYOUTS = {
    "Fortran": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 3, axis=1)[:, ::3],
    "reversed": lambda array: array[::-1, ::-1].copy()[::-1, ::-1],
    "three axes": lambda array: array[None],
    "big-endian": lambda array: array.astype(">f4"),
    "unaligned": lambda array: np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape),
    "list": lambda array: array.tolist(),
    **{name: lambda array, name=name: array.astype(name) for name in ("f2", "g", "i1", "u2", "i4", "u8", "q")},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_and_type_gives_the_same_field(dish, random, layout):
    values = random.integers(0, 4, (32, 48)).astype(float)
    dish.write("v", LAYOUTS[layout](values))
    assert np.array_equal(dish.fields["v"], values)


def with_value(value):
    array = np.zeros((32, 48))
    array[3, 4] = value
    return array


@pytest.mark.parametrize(
    "values, error, words",
    [
        (np.zeros((48, 32)), ValueError, r"\(48, 32\), where \(32, 48\) is expected: y, x"),
        (0.5, ValueError, r"\(32, 48\) is expected"),
        (with_value(np.nan), ValueError, r"v\[3, 4\] is NaN, where a finite number"),
        (with_value(-np.inf), ValueError, r"v\[3, 4\] is -inf"),
        (with_value(1e300), ValueError, "a number from"),
        (np.ma.masked_equal(with_value(1), 1), ValueError, "masked"),
        (np.zeros((32, 48), complex), TypeError, "real numbers"),
        ("words", TypeError, "real numbers"),
        (None, TypeError, "real numbers"),
        ([[1, 2], [3]], TypeError, "expected"),
    ],
)
def test_a_bad_array_is_refused_and_changes_nothing(dish, values, error, words):
    before = dish.state_hash
    with pytest.raises(error, match=words):
        dish.write("v", values)
    assert dish.state_hash == before


def test_a_written_wave_diffuses_at_the_exact_rate(backend):
    keys = {"equations": "du/dt = lap(u)", "dimensions": 3, "size": [2, 1, 1], "resolution": 64, "precision": "fp64"}
    run = ds.Run("reaction", keys, backend=backend)
    z, y, x = np.meshgrid(*run.coordinates("u").values(), indexing="ij")
    wave = np.sin(np.pi * x) * np.cos(2 * np.pi * y)
    run.write("u", wave)
    assert np.array_equal(run.fields["u"], wave)
    run.advance(until=0.02)
    assert np.allclose(run.fields["u"], wave * np.exp(-5 * np.pi**2 * run.time), atol=3e-3)


def periodic_box(backend, **keys):
    closed = {"boundary.x": "periodic", "boundary.y": "periodic", "body.role": "none", "start": "rest"}
    own = {"dimensions": 2, "size": [1, 1, 1], "resolution": 48, "speed": 0.001, "viscosity": 0.01}
    return ds.Run("fluid", closed | own | keys, backend=backend)


def test_a_written_vortex_decays_at_the_exact_rate_however_fast_it_is(backend, command_line, tmp_path):
    run = periodic_box(backend, density=2)
    y, x = (2 * np.pi * axis for axis in np.meshgrid(*run.coordinates("velocity").values(), indexing="ij"))
    velocity = np.stack([np.sin(x) * np.cos(y), -np.cos(x) * np.sin(y)], axis=-1)
    pressure = 2 * (np.cos(2 * x) + np.cos(2 * y)) / 4
    run.write("pressure", pressure)
    run.write("velocity", velocity)
    assert np.allclose(np.asarray(run.fields["velocity"])[..., :2], velocity, atol=1e-5)
    assert np.allclose(run.fields["pressure"], pressure, atol=1e-4)
    run.advance(until=1)
    decayed = velocity * np.exp(-8 * np.pi**2 * 0.01 * run.time)
    assert np.allclose(np.asarray(run.fields["velocity"])[..., :2], decayed, atol=5e-3)
    run.save("results")
    assert command_line(tmp_path / "results/scene.toml")["state_hash"] == run.state_hash


def test_written_heat_is_carried_and_conserved(backend):
    run = periodic_box(backend, scalar="heat", **{"heat.source": "none", "heat.gravity": 0, "viscosity": 1e-3})
    y, x = np.meshgrid(*run.coordinates("temperature").values(), indexing="ij")
    spot = 40 * np.exp(-((x - 0.25) ** 2 + (y - 0.5) ** 2) / 0.01)
    run.write("temperature", 300 + spot)
    run.write("velocity", np.broadcast_to([0.5, 0], (48, 48, 2)))
    assert np.allclose(run.fields["temperature"], 300 + spot, atol=1e-3)
    excess = np.asarray(run.advance(until=0.8).fields["temperature"]) - 300
    assert excess.sum() == pytest.approx(spot.sum(), rel=1e-3)
    assert (excess * x).sum() / excess.sum() == pytest.approx(0.65, abs=0.01)


def test_a_refined_flow_says_why_it_cannot_be_written(backend):
    run = ds.Run("fluid/cylinder", {"resolution": 100, "levels": 2}, backend=backend)
    assert not run.writable
    with pytest.raises(ds.InputError, match="levels = 1"):
        run.write("pressure", run.fields["pressure"])


def test_the_growth_factor_steers_the_sprouts(backend):
    run = ds.Run("angiogenesis/sprouts-2d", {"resolution": 64}, backend=backend)
    level = run.branch()
    level.write("growth_factor", np.full((64, 64), 0.5))
    assert level.advance(until=5).metrics["mean_depth"] < 0.5 * run.advance(until=5).metrics["mean_depth"]
    with pytest.raises(ds.InputError, match="from 0 to"):
        run.write("growth_factor", np.full((64, 64), -1))


@pytest.fixture(params=["sphere", "cube"])
def gas(request, backend):
    """Grains far apart, with no gravity."""
    keys = {"container": "box", "count": 27, "feed": "once", "gravity": 0, "width": 0.4, "height": 0.4, "depth": 0.4}
    run = ds.Run("granular", keys | {"grain.diameter": 0.01, "grain.shape": request.param}, backend=backend)
    lattice = np.array(np.meshgrid(*[[-0.1, 0, 0.1]] * 3)).reshape(3, -1).T + [0, 0, 0.2]
    run.write("positions", lattice[np.random.default_rng(3).permutation(27)])
    return run


def test_grains_keep_their_rows_and_obey_newton(gas, random, command_line, tmp_path):
    start = np.array(gas.read("positions"))
    velocities, forces = random.normal(0, 0.05, (27, 3)), random.normal(0, 1e-4, (27, 3))
    gas.write("velocities", velocities)
    gas.write("forces", forces)
    assert np.array_equal(gas.outputs["grains"].points, start)
    assert np.array_equal(gas.outputs["grains"].id, np.arange(27))
    assert np.allclose(gas.read("forces"), forces, rtol=1e-6)
    time = gas.advance(until=0.1).time
    volumes = np.asarray(gas.outputs["grains"].diameter)[:, None] ** 3
    accelerations = forces / (gas.metrics["mass"] * volumes / volumes.sum())
    assert np.allclose(gas.read("velocities"), velocities + accelerations * time, atol=1e-5)
    assert np.allclose(gas.read("positions"), start + velocities * time + accelerations * time**2 / 2, atol=1e-5)
    gas.checkpoint("saved.h5")
    twin = gas.branch()
    gas.advance(50).save("results")
    assert ds.Run("saved.h5").advance(50).state_hash == twin.advance(50).state_hash == gas.state_hash
    assert command_line(tmp_path / "results/scene.toml")["state_hash"] == gas.state_hash


def test_positions_come_back_the_same_and_stay_in_the_domain(gas):
    positions = np.array(gas.read("positions"))
    gas.write("positions", positions)
    assert np.array_equal(gas.read("positions"), positions)
    with pytest.raises(ds.InputError, match="the domain"):
        gas.write("positions", positions * 1000)
    with pytest.raises(ds.InputError, match=r"\(27, 3\) is expected"):
        gas.write("velocities", positions[1:])


def test_fast_grains_are_stiffened_and_stay_in_their_box(gas, random):
    gas.write("velocities", random.normal(0, 20, (27, 3)) * [1, 1, 0])
    assert gas.advance(until=0.02).metrics["lost"] == 0


@pytest.mark.parametrize("layout", ["Fortran", "i4", "three axes"])
def test_a_scene_file_takes_an_array_that_numpy_saved(dish, random, layout):
    values = random.integers(0, 2, (32, 48)).astype(float)
    np.save("mine.npy", LAYOUTS[layout](values))
    dish.scene.save("scene.toml")
    with open("scene.toml", "a") as file:
        file.write('[[edits]]\nstep = 0\nwrite = "v"\nfile = "mine.npy"\n')
    assert np.array_equal(ds.Run("scene.toml").fields["v"], values)
    whole = Path("mine.npy").read_bytes()
    for length in (1, 9, 40, 127, 128, len(whole) - 1):
        Path("mine.npy").write_bytes(whole[:length])
        with pytest.raises(ds.InputError, match="mine.npy"):
            ds.Run("scene.toml")


def test_results_saved_from_other_results_need_nothing_of_those(dish, random, command_line):
    dish.write("v", 0.3 * random.random((32, 48)))
    dish.advance(10).save("first")
    ds.Run("first").advance().save("second")
    shutil.rmtree("first")
    assert command_line(Path("second/scene.toml").absolute())["state_hash"] == dish.state_hash


def test_saving_leaves_the_runs_checkpoint_alone(dish):
    dish.advance(10).save("results")
    dish.checkpoint("results/checkpoint.h5")
    dish.advance(5).save("results/")
    ds.Run("results/checkpoint.h5").advance(20).save("results", force=True)
    assert (ds.Run("results/checkpoint.h5").steps, ds.Scene("results").end) == (10, {"steps": 30})


def test_an_xarrays_axes_are_matched_by_name(backend):
    pytest.importorskip("xarray")
    run = ds.Run("fluid/taylor-green", {"resolution": 16}, backend=backend)
    velocity = run.to_xarray("velocity")
    run.write("velocity", velocity.transpose("component", "x", "y", "z"))
    np.testing.assert_allclose(run.read("velocity"), velocity, atol=1e-5)


def test_a_plane_flow_refuses_a_velocity_across_it(backend):
    run = ds.Run("fluid/cavity", {"resolution": 16}, backend=backend).advance(20)
    velocity = np.array(run.read("velocity"))
    run.write("velocity", velocity)
    velocity[3, 5, 2] = 0.25
    for given in (velocity, np.asfortranarray(velocity)):
        with pytest.raises(ds.InputError, match=r"\[3, 5\] is 0.25, where 0 is expected"):
            run.write("velocity", given)
