import pickle

import numpy as np
import pytest
from scipy import ndimage, spatial
from scipy.spatial.transform import Rotation

import dynascope as ds


def as_sets(rows):
    return {frozenset(row) for row in np.asarray(rows).tolist()}


def test_delaunay_is_scipys(random, backend):
    points = random.normal(size=(3000, 2))
    ours, theirs = ds.delaunay(np.asfortranarray(points), backend=backend), spatial.Delaunay(points)
    assert as_sets(ours.simplices) == as_sets(theirs.simplices)

    def across(found):
        return {
            (frozenset(corners), corner): None if other < 0 else frozenset(found.simplices[other])
            for corners, others in zip(found.simplices, found.neighbors, strict=True)
            for corner, other in zip(corners, others, strict=True)
        }

    assert across(ours) == across(theirs)


def test_segments_become_edges_and_their_crossings_points(backend):
    points = [(0, 0), (10, 0), (5, 1), (5, -1)]
    assert as_sets(ds.delaunay(points, [(0, 1)], backend=backend).simplices) == as_sets([(0, 1, 2), (0, 1, 3)])
    crossed = ds.delaunay(points, [(0, 1), (2, 3)], backend=backend)
    assert crossed.points.tolist() == [*map(list, points), [5, 0]] and len(crossed.simplices) == 4
    assert len(ds.delaunay(points, [(1, 1)], backend=backend).simplices) == 2


@pytest.mark.parametrize("dimensions", [2, 3])
def test_the_hull_is_scipys(random, backend, dimensions):
    points = random.normal(size=(2000, dimensions)) + 1000
    ours, theirs = ds.convex_hull(points, backend=backend), spatial.ConvexHull(points)
    assert as_sets(ours.simplices) == as_sets(theirs.simplices)
    assert (ours.volume, ours.area) == pytest.approx((theirs.volume, theirs.area), rel=1e-9)
    assert np.array_equal(
        np.roll(ours.vertices, -ours.vertices.argmin()), np.roll(theirs.vertices, -theirs.vertices.argmin())
    )
    distances = points @ ours.equations[:, :-1].T + ours.equations[:, -1]
    assert np.allclose(distances.max(axis=0), 0, atol=1e-9) and np.allclose(
        np.linalg.norm(ours.equations[:, :-1], axis=1), 1
    )


def test_voronoi_is_scipys(random, backend):
    def ridges(found):
        return {
            frozenset(sides): sorted(tuple(found.vertices[end].round(6)) for end in ends if end >= 0)
            for sides, ends in zip(found.ridge_points.tolist(), found.ridge_vertices, strict=True)
        }

    for points in (random.random((500, 2)), np.indices((5, 6)).reshape(2, -1).T):
        assert ridges(ds.voronoi(points, backend=backend)) == ridges(spatial.Voronoi(points))


@pytest.mark.parametrize("shape", [(300,), (70, 90), (20, 30, 41)])
@pytest.mark.parametrize("diagonals", [False, True])
def test_labels_are_scipys(random, backend, shape, diagonals):
    values = random.random(shape)
    structure = np.ones((3,) * len(shape)) if diagonals else None
    for given, threshold, mask in ((values, 0.8, values > 0.8), (-1 * (values.T > 0.8), None, values.T > 0.8)):
        labels, count = ds.label(given, threshold, diagonals=diagonals, backend=backend)
        expected, expected_count = ndimage.label(mask, structure)
        assert count == expected_count and np.array_equal(labels, expected)


@pytest.mark.parametrize(
    "work, words",
    [
        (lambda: ds.delaunay(np.zeros((9, 3))), r"\(9, 3\), where \(n, 2\) is expected"),
        (lambda: ds.delaunay([[0, 0], [1, 1], [2, 2]]), "lie on one line"),
        (lambda: ds.voronoi([[1, 1]]), "all the same"),
        (lambda: ds.delaunay([[0, 0], [1, 0], [1e60, 1]]), "a number from"),
        (lambda: ds.delaunay([[0, 0], [1, 0], [1e-60, 1]]), "at least 1e-50"),
        (lambda: ds.delaunay(np.eye(3)[:, :2], [[0, 3]]), r"segments\[0, 1\] is 3"),
        (lambda: ds.delaunay(np.broadcast_to(0.0, (10**12, 2))), "points"),
        (lambda: ds.delaunay(np.eye(3)[:, :2], backend="tpu"), "auto, cuda or cpu"),
        (lambda: ds.convex_hull(np.eye(3)), "lie in one plane"),
        (lambda: ds.convex_hull([[0, 1], [np.nan, 2]]), r"points\[1, 0\] is NaN"),
        (lambda: ds.label(np.zeros((2, 2, 2, 2))), "1 to 3 axes"),
        (lambda: ds.label([0, np.nan]), r"values\[1\] is NaN"),
        (lambda: ds.register(np.eye(3), np.eye(2)), r"target has the shape \(2, 2\)"),
    ],
)
def test_bad_input_says_what_was_expected(work, words):
    with pytest.raises(ds.InputError, match=words):
        work()


def test_a_sphere_is_reconstructed_closed(random, backend):
    points = random.normal(size=(20_000, 3))
    mesh = ds.reconstruct(5 + points / np.linalg.norm(points, axis=1, keepdims=True), 300, backend=backend)
    assert (len(mesh.points), len(mesh.triangles)) == (300, 2 * 300 - 4)
    assert np.allclose(np.linalg.norm(np.asarray(mesh.points) - 5, axis=1), 1, atol=0.03)


def test_a_motion_is_recovered_at_map_coordinates(random, backend):
    def hills():
        x, y = random.uniform(-1, 1, (2, 30_000))
        return np.c_[x, y, 0.2 * np.sin(3 * x + 1) * np.cos(4 * y) + 0.1 * np.sin(7 * x * y)]

    far = np.array([612_000, 5_340_000, 400])
    turn = Rotation.from_rotvec([0.03, -0.05, 0.2])
    seen = hills()
    source = turn.apply(seen) + [0.1, -0.05, 0.02] + far
    found = ds.register(source, hills() + far, parameters={"units": 1000}, backend=backend)
    assert np.allclose(found.rotation, turn.inv().as_matrix(), atol=0.01)
    assert np.abs(found.apply(source) - far - seen).max() < 0.01 and found.overlap > 0.8


def test_a_slit_has_poiseuilles_permeability(backend):
    solid = np.zeros((6, 16, 10), bool)
    solid[:, :2] = solid[:, -2:] = True
    exact = 12 / 16 * 12**2 / 12
    keys = {"sides": "periodic"}
    in_voxels = ds.permeability(solid, parameters=keys, backend=backend)
    assert float(in_voxels) == pytest.approx(exact, rel=0.01) and in_voxels.porosity == 0.75
    assert pickle.loads(pickle.dumps(in_voxels)).porosity == 0.75
    along_z = ds.permeability(np.asfortranarray(solid, float), 2e-6, "z", parameters=keys, backend=backend)
    assert along_z.permeability == along_z.tensor[2, 2] == pytest.approx(exact * 4e-12, rel=0.01)
