import inspect
import pickle
import re
import typing
from pathlib import Path

import numpy as np
import pytest

import dynascope as ds
from dynascope import _core


def test_a_scene_built_in_code_is_the_one_that_its_file_gives():
    Path("ball.toml").write_text(
        'simulation = "fluid"\nparameters = {speed = "36 km/h", resolution = 24}\n'
        '[objects.ball]\nrole = "wall"\nshape = "sphere"\nsize = [0.1, 0.1, 0.1]\n'
    )
    written = ds.Scene("ball.toml")
    built = ds.Scene("fluid", {"speed": "36 km/h", "resolution": np.int64(24)})
    built.add_object("ball", "wall", shape="sphere", size=np.full(3, 0.1))
    at_once = ds.Scene(
        "fluid",
        {"resolution": 24, "speed": 10},
        objects={"ball": {"size": [0.1] * 3, "shape": "sphere", "role": "wall"}},
    )
    for scene in (built, at_once):
        assert dict(scene.parameters) == dict(written.parameters)
        assert scene.end == written.end == {"finished": True}


def test_a_refused_update_changes_nothing():
    scene = ds.Scene("fluid/cylinder")
    before = dict(scene.parameters)
    with pytest.raises(ds.InputError, match="Did you mean 'speed'"):
        scene.update({"resolution": 50, "sped": 1})
    with pytest.raises(TypeError, match="Points, Frames, a Mesh"):
        scene.set_input(np.zeros((3, 3)))
    with pytest.raises(ds.InputError, match="reads only"):
        ds.Scene("reaction").set_input(ds.Volume(np.zeros((3, 3, 3))))
    with pytest.raises(ds.InputError, match="no file or preset"):
        ds.Scene("fluid/cilinder")
    assert dict(scene.parameters) == before


def test_a_mesh_from_arrays_is_a_wall_that_is_saved_and_pickled(box, backend, command_line, tmp_path):
    points, triangles = box
    scene = ds.Scene("granular/hopper", {"count": 200})
    scene.add_object("block", "wall", file=ds.Mesh(points * 0.02, triangles), at=(0, 0, 0.1), rpm=[(0, 0), (1, 60)])
    run = ds.Run(scene, backend=backend).advance(200)
    assert run.derived["Size of block"] == "0.02 × 0.02 × 0.02 m"
    assert ds.Run(pickle.loads(pickle.dumps(scene))).advance(200).state_hash == run.state_hash
    run.add_object("other", "wall", file=ds.Mesh(points * 0.01, triangles), at=(0, 0, 0.2))
    run.set("block.file", ds.Mesh(points * 0.03, triangles))
    assert (run.derived["Size of block"][:4], run.derived["Size of other"][:4]) == ("0.03", "0.01")
    run.advance(100).remove_object("block")
    run.advance(100).save("results")
    assert command_line(tmp_path / "results/scene.toml")["state_hash"] == run.state_hash


def test_a_file_that_a_script_rewrites_is_read_anew(box):
    def write(size):
        rows = [f"v {x} {y} {z}" for x, y, z in box[0] * size] + [f"f {a} {b} {c}" for a, b, c in box[1] + 1]
        Path("part.obj").write_text("\n".join(rows))

    write(0.02)
    scene = ds.Scene(
        "granular/hopper", {"count": 20}, objects={name: {"role": "wall", "file": "part.obj"} for name in "ab"}
    )
    run = ds.Run(scene)
    write(0.03)
    scene["b.file"] = "part.obj"
    run.set("b.file", Path("part.obj"))
    for each in (run, ds.Run(scene)):
        assert (each.derived["Size of a"][:4], each.derived["Size of b"][:4]) == ("0.02", "0.03")


def test_an_input_that_comes_late_keeps_what_was_set():
    solid = np.zeros((8, 8, 8), bool)
    solid[:, 0] = True
    for source in ("fluid", "fluid/wind-tunnel"):
        scene = ds.Scene(source, {"viscosity": 0.5}, seed=9)
        scene.set_input(ds.Volume(solid))
        assert (scene["problem"], scene["viscosity"], scene.seed, scene.end) == ("porous", 0.5, 9, {"finished": True})


def test_points_from_arrays_are_kept_exactly(random, backend):
    for width in (2, 3):
        points = random.random((300, width)) + 612000
        points[0, -1] = -9999  # in a survey's file this would mean that there is no height
        mesh = ds.Run("geometry/delaunay", input=ds.Points(points), backend=backend).advance().outputs["mesh"]
        assert np.array_equal(np.asarray(mesh.points)[:, :width], points)


def test_a_network_from_arrays_carries_blood_by_its_pressures(backend):
    def flow(drop):
        points = [(0, 100, 100), (200, 100, 100), (400, 100, 100)]
        network = ds.Network(points, [(0, 1), (1, 2)], [10, 10], {0: 30 + drop, 2: 30})
        run = ds.Run("angiogenesis/perfusion", {"resolution": 16}, input=network, backend=backend)
        return run.metrics["blood_flow"]

    assert flow(20) == pytest.approx(2 * flow(10), rel=1e-3) and flow(10) > 0


@pytest.mark.parametrize(
    "make, words",
    [
        (lambda: ds.Points(np.zeros((4, 4))), r"\(n, 2\) or \(n, 3\) is expected"),
        (lambda: ds.Points(np.zeros((0, 3))), "0 rows"),
        (lambda: ds.Points([[0, np.nan]]), r"points\[0, 1\] is NaN"),
        (lambda: ds.Mesh(np.eye(3), [[0, 1, 3]]), r"triangles\[0, 2\] is 3, where a number from 0 to 2"),
        (lambda: ds.Mesh(np.eye(3), [[0, 1, 2.0]]), "integers are expected"),
        (lambda: ds.Volume(np.zeros(5)), "z, y, x"),
        (lambda: ds.Volume(np.full((2, 2, 2), np.nan)), "NaN"),
        (lambda: ds.Volume(np.zeros((2, 2, 2)), -1), "above 0"),
        (lambda: ds.Network(np.eye(3), [[0, 1]], [1, 2]), "one for each segment"),
        (lambda: ds.Network(np.eye(3), [[0, 1]], [1], {5: 30}), "a point from 0 to 2"),
        (lambda: ds.Frames([np.eye(3)]), "at least 2"),
    ],
)
def test_bad_arrays_say_what_was_expected(make, words):
    with pytest.raises(ds.InputError, match=words):
        make()


def scene_of(script):
    names = {}
    exec(script.partition("run = ")[0], names)
    return names["scene"]


@pytest.mark.parametrize("preset", ds.presets())
def test_a_script_rebuilds_a_preset_from_its_simulation_alone(preset):
    ds.Scene(preset).save("scene.toml")
    Path("scene.toml").write_text(re.sub("title = .*", 'title = "Mine"', Path("scene.toml").read_text(), count=1))
    scene = ds.Scene("scene.toml")
    script = scene.as_python()
    assert f'ds.Scene("{scene.simulation}")' in script

    def values(scene):
        return {key: value.strip() if isinstance(value, str) else value for key, value in scene.parameters.items()}

    assert values(scene_of(script)) == values(scene)


def test_a_script_repeats_a_run_and_keeps_text_as_text(dish, random):
    dish.advance(5).set("equations", dish.parameters["equations"] + '# """ \\ \'); raise SystemExit #\n')
    dish.paint("v", [(3, 4)], radius=2, value=0.3)
    dish.advance(5).write("u", random.random((32, 48)))
    with pytest.raises(ds.InputError, match="npy is in no file"):
        dish.scene.as_python()
    dish.advance(5).save("results")
    names = {}
    exec(ds.Scene("results/scene.toml").as_python(), names)
    assert names["run"].state_hash == dish.state_hash
    assert names["run"].parameters["equations"].strip() == dish.parameters["equations"].strip()


def test_keys_and_their_help_come_from_the_declarations():
    declared = ds.describe("fluid")
    assert set(typing.get_type_hints(ds.keys.Fluid)) == set(declared)
    assert declared["speed"].unit == "m/s" and declared["speed"].help[:20] in ds.keys.Fluid.__doc__
    assert typing.get_type_hints(ds.keys.Reaction)["precision"] == typing.Literal["fp32", "fp64"]
    assert "rpm" in typing.get_type_hints(ds.keys.GranularWall)
    assert set(ds.presets()) < set(typing.get_args(ds.keys.Preset))


def test_the_stubs_name_all_that_the_module_has():
    stubs = set(re.findall(r"(?:def|class) ([a-zA-Z]\w*)", (Path(ds.__file__).parent / "_core.pyi").read_text()))
    owners = [_core, _core.Array, _core.Scene, _core.Run]
    real = {name for owner in owners for name, _ in inspect.getmembers(owner, callable) if name[0] != "_"}
    assert stubs == real
