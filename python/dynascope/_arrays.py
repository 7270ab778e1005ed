"""Arrays that go to the solvers and come from them."""

import contextlib
import importlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dynascope import _core

_DLPACK_CUDA = 2
_AXES = "z", "y", "x", "component"


class HostArray(np.ndarray[Any, Any]):
    """A NumPy array that a run has given. It is read-only, since changing it would not change the run."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: Any = None, /) -> Any:
        return np.asarray(array)[()]

    def __dlpack__(self, /, **options: Any) -> Any:
        # Older DLPack cannot say "read-only", so NumPy would refuse.
        view = np.asarray(self).view()
        view.flags.writeable = True
        return view.__dlpack__(**options)


class CudaArray:
    """An array in the GPU's memory. `from_dlpack` of CuPy, PyTorch or JAX takes it with no copy.

    It is complete, so any stream may read it at once. `numpy.asarray` copies it to the host.
    """

    __slots__ = ("_array", "_gpu", "_type", "shape")

    def __init__(self, array: _core.Array, shape: tuple[int, ...], type_name: str, gpu: int) -> None:
        self._array = array
        self._type = type_name
        self._gpu = gpu
        self.shape = shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._type)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        # PyTorch refuses one that is marked read-only.
        data = (self._array.address(), False)
        return {"version": 3, "shape": self.shape, "typestr": self._type, "data": data, "stream": None}

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CUDA, self._gpu

    def __dlpack__(
        self, *, stream: Any = None, max_version: Any = None, dl_device: Any = None, copy: Any = None
    ) -> Any:
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError("this array is shared where it is. Use numpy.asarray for a copy on the host")
        return self._array.capsule()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("this array is on the GPU, so NumPy needs a copy of it")
        fetched = np.empty(self.shape, self._type)
        self._array.download(fetched)
        return np.asarray(fetched, dtype)

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"CudaArray(shape={self.shape}, dtype={self.dtype}, gpu={self._gpu})"


Array = HostArray | CudaArray


def wrapped(array: _core.Array) -> Array:
    shape, type_name, gpu = array.layout()
    if gpu is not None:
        return CudaArray(array, shape, type_name, gpu)
    view = HostArray(shape, type_name, array)
    view.flags.writeable = False
    return view


def like(given: object, array: _core.Array) -> Any:
    """The array, as the library of `given` has it."""
    shape, type_name, gpu = array.layout()
    if gpu is None:
        return np.ndarray(shape, type_name, array)
    result = CudaArray(array, shape, type_name, gpu)
    namespace = getattr(given, "__array_namespace__", None)
    library = namespace() if namespace else importlib.import_module(type(given).__module__.partition(".")[0])
    return library.from_dlpack(result) if hasattr(library, "from_dlpack") else result


def is_on_gpu(given: Any) -> bool:
    return hasattr(given, "__dlpack_device__") and given.__dlpack_device__()[0] == _DLPACK_CUDA


def on_host(given: Any, name: str) -> NDArray[Any]:
    """As numbers that the solvers read. An array that is already such is not copied."""
    if isinstance(given, np.ma.MaskedArray) and np.ma.count_masked(given):  # type: ignore[no-untyped-call,unused-ignore]
        raise _core.InputError(f"{name} has masked values, where a number is expected for each. Fill them in.")
    try:
        array = np.asarray(given)
    except (ValueError, TypeError, RuntimeError) as error:
        raise TypeError(f"{name} is expected to be an array on the host or on a CUDA GPU: {error}") from None
    if array.dtype.kind == "O" and hasattr(given, "to_numpy"):
        # Such are pandas' columns that may lack values.
        with contextlib.suppress(ValueError, TypeError):
            array = given.to_numpy(float, na_value=np.nan)
    if array.dtype.kind not in "biuf":
        found = f"an array of {array.dtype}" if array.ndim else f"a {type(given).__name__}"
        raise TypeError(f"{name} is {found}, where an array of real numbers is expected")
    if array.dtype.kind == "f" and array.dtype.itemsize not in (4, 8):
        return array.astype(np.float64)
    if array.dtype.byteorder not in "=|" or not array.flags.aligned:
        return array.astype(array.dtype.newbyteorder("="))
    return array


def as_grid(given: Any) -> Any:
    """An xarray whose axes are named as ours are is put in our order."""
    names = getattr(given, "dims", None)
    if isinstance(names, tuple) and set(names) <= set(_AXES):
        return given.transpose(*(name for name in _AXES if name in names))
    return given


def borrowed(given: Any, name: str) -> object:
    """What the module takes: a NumPy array, or a DLPack capsule."""
    if type(given) is not np.ndarray and is_on_gpu(given):
        return given.__dlpack__(stream=1)
    return on_host(given, name)
