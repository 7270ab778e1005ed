// Arrays in both directions: by the buffer protocol on the host, and by DLPack on the GPU.
#include <dlpack/dlpack.h>

#include "kernels/core/gpu_choice.h"
#include "python/binding/binding.h"
#include "sim/base/array.h"
#include "sim/script/array_inputs.h"

namespace dynascope::python {
namespace {

constexpr const char* kCapsuleName = "dltensor";

bool holds_reals(const Array& array) {
  return array.element() == Element::Float32 || array.element() == Element::Float64;
}

Index bytes_in(const Array& array) { return array.size() * static_cast<Index>(element_bytes(array.element())); }

// The array is complete, so a consumer's stream has nothing to wait for.
py::capsule capsule_of(const Array& array) {
  struct Exported {
    Array array;
    std::vector<Index> shape = array.shape();
    std::vector<Index> strides = array.strides();
    DLManagedTensor managed{.dl_tensor = {.device = {kDLCPU}}};
  };
  auto* own = new Exported{array};
  const auto bits = static_cast<std::uint8_t>(8 * element_bytes(array.element()));
  own->managed = {{const_cast<void*>(array.data()),
                   {array.device().backend == Backend::Cuda ? kDLCUDA : kDLCPU, array.device().index},
                   static_cast<int>(own->shape.size()),
                   {static_cast<std::uint8_t>(holds_reals(array) ? kDLFloat : kDLInt), bits, 1},
                   own->shape.data(),
                   own->strides.data(),
                   0},
                  own,
                  [](DLManagedTensor* managed) { delete static_cast<Exported*>(managed->manager_ctx); }};
  return py::capsule(&own->managed, kCapsuleName, [](PyObject* capsule) {
    // A consumer renames it, and then calls the deleter itself.
    if (PyCapsule_IsValid(capsule, kCapsuleName) == 0) return;
    auto* managed = static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule, kCapsuleName));
    managed->deleter(managed);
  });
}

NumberType known_type(char kind, std::size_t bytes) {
  if (const std::optional<NumberType> type = number_type(kind, bytes)) return *type;
  throw py::type_error("an array of integers, booleans, float32 or float64 is expected");
}

ArrayView view_of(const DLTensor& tensor) {
  constexpr std::string_view kKindsByCode = "iuf???b";
  const std::size_t bytes = tensor.dtype.lanes == 1 ? tensor.dtype.bits / 8 : 0;
  if (tensor.device.device_type != kDLCUDA) throw py::type_error("an array on the host or on a CUDA GPU is expected");
  ArrayView view{static_cast<const char*>(tensor.data) + tensor.byte_offset,
                 known_type(tensor.dtype.code < kKindsByCode.size() ? kKindsByCode[tensor.dtype.code] : '?', bytes),
                 {tensor.shape, tensor.shape + tensor.ndim},
                 {},
                 {Backend::Cuda, tensor.device.device_id}};
  for (int axis = 0; tensor.strides != nullptr && axis < tensor.ndim; ++axis)
    view.strides.push_back(tensor.strides[axis] * static_cast<Index>(bytes));
  return view;
}

ArrayView view_of(const py::buffer_info& buffer) {
  const auto is_among = [&](std::string_view letters) {
    return buffer.format.size() == 1 && letters.find(buffer.format[0]) != std::string_view::npos;
  };
  const char kind = is_among("fd") ? 'f' : is_among("bhilq") ? 'i' : is_among("?BHILQ") ? 'u' : '?';
  ArrayView view{buffer.ptr, known_type(kind, buffer.itemsize), {buffer.shape.begin(), buffer.shape.end()}};
  if (PyBuffer_IsContiguous(buffer.view(), 'C') == 0) view.strides.assign(buffer.strides.begin(), buffer.strides.end());
  return view;
}

void bind_inputs(py::module_& module) {
  const py::class_<Input> input(module, "Input");
  module.def("points_input", [](const py::object& points) {
    const BorrowedArray array(points);
    const WithoutGil released;
    return points_input(array.ready());
  });
  module.def("frames_input", [](const std::vector<py::object>& clouds) {
    const std::vector<BorrowedArray> arrays(clouds.begin(), clouds.end());
    const WithoutGil released;
    std::vector<ArrayView> views(arrays.size());
    std::ranges::transform(arrays, views.begin(), &BorrowedArray::ready);
    return frames_input(views);
  });
  module.def("mesh_input", [](const py::object& points, const py::object& triangles) {
    const BorrowedArray places(points);
    const BorrowedArray corners(triangles);
    const WithoutGil released;
    return mesh_input(places.ready(), corners.ready());
  });
  module.def("volume_input", [](const py::object& voxels, std::optional<std::array<double, 3>> spacing) {
    const BorrowedArray array(voxels);
    const WithoutGil released;
    return volume_input(array.ready(), spacing ? std::optional(std::bit_cast<Double3>(*spacing)) : std::nullopt);
  });
  module.def("network_input", [](const py::object& points, const py::object& segments, const py::object& radii,
                                 const std::vector<std::pair<Index, double>>& pressures) {
    const BorrowedArray places(points);
    const BorrowedArray ends(segments);
    const BorrowedArray sizes(radii);
    const WithoutGil released;
    return network_input(places.ready(), ends.ready(), sizes.ready(), pressures);
  });
}

}  // namespace

BorrowedArray::BorrowedArray(const py::object& given) {
  if (PyCapsule_IsValid(given.ptr(), kCapsuleName) != 0) {
    capsule_ = given;
    view_ = view_of(static_cast<DLManagedTensor*>(PyCapsule_GetPointer(given.ptr(), kCapsuleName))->dl_tensor);
  } else {
    buffer_ = py::buffer(given).request();
    view_ = view_of(buffer_);
  }
}

const ArrayView& BorrowedArray::ready() const {
  if (view_.device.backend == Backend::Cuda && gpu_info().usable) wait_for_chosen_gpu();
  return view_;
}

void bind_arrays(py::module_& module) {
  py::class_<Array>(module, "Array", py::buffer_protocol())
      .def_buffer([](const Array& array) {
        static std::uint8_t nothing = 0;
        const Index bytes = array.device().backend == Backend::Cpu ? bytes_in(array) : 0;
        return py::buffer_info(bytes > 0 ? static_cast<std::uint8_t*>(const_cast<void*>(array.data())) : &nothing,
                               bytes);
      })
      // Its shape, NumPy's name for its type, and its GPU's number or None.
      .def("layout",
           [](const Array& array) {
             constexpr std::array kTypes = {"<f4", "<i4", "<f8", "<i8"};
             const Device device = array.device();
             return py::make_tuple(py::tuple(py::cast(array.shape())),
                                   kTypes.at(static_cast<std::size_t>(array.element())),
                                   device.backend == Backend::Cuda ? std::optional(device.index) : std::nullopt);
           })
      .def("address", [](const Array& array) { return reinterpret_cast<std::uintptr_t>(array.data()); })
      .def("capsule", capsule_of)
      .def("download", [](const Array& array, const py::buffer& into) {
        const py::buffer_info target = into.request(true);
        if (target.size * target.itemsize != bytes_in(array) || PyBuffer_IsContiguous(target.view(), 'C') == 0)
          throw py::value_error("the buffer is not of this array's size");
        const WithoutGil released;
        array.download(target.ptr);
      });
  bind_inputs(module);
}

}  // namespace dynascope::python
