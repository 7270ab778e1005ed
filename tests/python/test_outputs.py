import gc

import numpy as np
import pytest

import dynascope as ds


def test_an_array_stays_as_it_was_while_it_is_held(backend):
    run = ds.Run("reaction/gray-scott", {"resolution": 48}, backend=backend)
    held = []
    for _ in range(6):
        field = run.advance(10).fields["v"]
        held.append((field, np.array(field)))
        run.fields["u"]  # let go at once, so that its memory is used again
    run.write("v", np.zeros(field.shape))
    del run
    gc.collect()
    assert all(np.array_equal(field, copy) for field, copy in held)
    assert not np.array_equal(held[0][1], held[1][1])


def test_on_the_cpu_it_is_numpy_and_is_shared_with_no_copy():
    field = ds.Run("reaction/gray-scott", {"resolution": 48}, backend="cpu").fields["v"]
    assert isinstance(field, np.ndarray) and not field.flags.owndata
    assert np.shares_memory(np.from_dlpack(field), field)
    assert type(field * 2) is np.ndarray and np.isscalar(field.mean())
    with pytest.raises(ValueError, match="read-only"):
        field[0, 0] = 1


def test_pytorch_shares_it_and_can_write_back(dish, backend):
    torch = pytest.importorskip("torch")
    field = dish.advance(20).fields["v"]
    tensor = torch.from_dlpack(field)
    assert tensor.device.type == backend
    assert tensor.data_ptr() == torch.from_dlpack(field).data_ptr()
    expected = np.array(field)
    del field
    dish.advance(20).write("u", tensor.T.contiguous().T * 2)
    assert np.array_equal(dish.fields["u"], 2 * expected)


@pytest.fixture
def cupy():
    if ds.default_backend() != "cuda":
        pytest.skip("no GPU")
    return pytest.importorskip("cupy")


def test_cupy_shares_it_and_streams_keep_their_order(cupy):
    run = ds.Run("reaction/gray-scott", {"resolution": 1024})
    field = run.fields["v"]
    assert cupy.from_dlpack(field).data.ptr == cupy.asarray(field).data.ptr == field.__cuda_array_interface__["data"][0]
    expected = np.array(field)
    with cupy.cuda.Stream(non_blocking=True):
        busy = cupy.ones((4096, 4096), "f4")
        shared = cupy.from_dlpack(field)
        for _ in range(20):
            busy = busy @ busy * 0
        late = shared + busy[0, 0]
        # Its memory may now be used again, but not before that sum has read it.
        del shared, field
        run.fields["u"]
        run.write("u", (late + (busy @ busy)[0, 0])[:, ::-1])
    assert np.array_equal(run.fields["u"], expected[:, ::-1])
    with pytest.raises(ds.InputError, match="is on GPU 0, and the work is done on the CPU"):
        ds.Run(run.scene, backend="cpu").write("u", late)


def test_functions_of_cupy_arrays_give_cupy_arrays(cupy, random):
    points = random.random((5000, 2))
    for function, name in ((ds.delaunay, "neighbors"), (ds.voronoi, "ridge_points"), (ds.convex_hull, "vertices")):
        found = getattr(function(cupy.asarray(points)), name)
        assert isinstance(found, cupy.ndarray) and np.array_equal(found.get(), getattr(function(points), name))
    assert np.array_equal(ds.label(cupy.asarray(points) > 0.5)[0].get(), ds.label(points > 0.5)[0])


def test_jax_takes_it(dish):
    jax = pytest.importorskip("jax.numpy")
    field = dish.fields["v"]
    taken = jax.from_dlpack(field)
    if dish.backend == "cuda":
        assert taken.unsafe_buffer_pointer() == field.__cuda_array_interface__["data"][0]
    dish.write("u", taken + 1)
    assert np.array_equal(dish.fields["u"], np.asarray(field) + 1)


def test_fields_come_as_xarray_with_coordinates_and_units(backend):
    pytest.importorskip("xarray")
    run = ds.Run("fluid/wind-tunnel", {"resolution": 32, "size": [2, 1, 0.5]}, backend=backend).advance(5)
    fields = run.to_xarray()
    assert fields.velocity.dims == ("z", "y", "x", "component") and fields.pressure.shape == (8, 16, 32)
    assert (fields.velocity.units, fields.pressure.units, fields.x.units) == ("m/s", "Pa", "m")
    assert np.allclose(fields.x, (np.arange(32) + 0.5) / 16) and fields.time == run.time
    assert np.array_equal(fields.velocity.sel(component="y"), np.asarray(run.fields["velocity"])[..., 1])
    history = ds.Run("reaction/fisher-kpp", backend=backend).advance(until=2).to_xarray("u_space_time")
    assert history.dims == ("t", "x") and 1.9 < history.t[-1] <= 2


def test_series_come_as_pandas(backend):
    pytest.importorskip("pandas")
    run = ds.Run("fluid/cavity", {"resolution": 24, "reynolds": 50}, backend=backend).advance(450)
    frame = run.series.to_pandas()
    assert frame.step.tolist() == [0, 200, 400, 450] and frame.attrs["units"]["kinetic_energy"] == "J/m³"
    assert frame.kinetic_energy.iloc[-1] == run.metrics["kinetic_energy"]


def test_meshes_particles_and_networks_come_as_vtk(backend):
    pytest.importorskip("vtkmodules")
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkFiltersCore import vtkMassProperties

    run = ds.Run("geometry/hull", {"count": 300}, backend=backend).advance()
    hull = run.outputs["mesh"].to_vtk()
    measure = vtkMassProperties()
    measure.SetInputData(hull)
    assert measure.GetVolume() == pytest.approx(run.metrics["volume"])
    islands = ds.Run("geometry/islands", {"count": 300}, backend=backend).advance()
    mesh = islands.outputs["mesh"].to_vtk()
    areas = vtk_to_numpy(mesh.GetCellData().GetArray("area"))
    assert areas[mesh.GetNumberOfLines() :].sum() == pytest.approx(islands.metrics["area"], rel=1e-5)
    grains = ds.Run("granular/hopper", {"count": 50}, backend=backend).advance(500).outputs["grains"]
    assert grains.to_vtk().GetNumberOfVerts() == len(grains.points) > 0
    vessels = ds.Run("angiogenesis/sprouts-2d", {"resolution": 64}, backend=backend).advance(200).outputs["vessels"]
    assert vessels.to_vtk().GetNumberOfLines() == len(vessels.segments) > 0


def test_jax_takes_a_field_and_gives_one_back(dish):
    jax = pytest.importorskip("jax")
    field = dish.advance(10).fields["v"]
    shared = jax.numpy.from_dlpack(field)
    assert np.array_equal(shared, np.asarray(field))
    on_host = jax.device_put(shared / 2, jax.devices("cpu")[0])
    dish.write("v", shared / 2 if dish.backend == "cuda" else on_host)
    assert np.array_equal(np.asarray(dish.fields["v"]), on_host)
