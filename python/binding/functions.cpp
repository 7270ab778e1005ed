// Plain functions of arrays. Each returns its arrays and its numbers, by name. `check` may raise, to stop it.
#include "python/binding/binding.h"
#include "sim/functions/array_functions.h"

namespace dynascope::python {
namespace {

template <class Work>
auto call_on(const py::object& input, const std::string& backend, const py::object& check, const Work& work) {
  const BorrowedArray array(input);
  WithoutGil released;
  auto last_pause = std::chrono::steady_clock::now();
  // Not at every round, since a busy Python thread takes milliseconds to give the GIL up.
  ArrayFunctions functions(backend, array.ready(), [&] {
    if (std::chrono::steady_clock::now() - last_pause < std::chrono::milliseconds(20)) return;
    released.pause([&] { check(); });
    last_pause = std::chrono::steady_clock::now();
  });
  FunctionResult result = work(functions, array.ready());
  return std::pair(std::move(result.arrays), std::move(result.numbers));
}

template <FunctionResult (ArrayFunctions::*Function)(const ArrayView&)>
auto call(const py::object& input, const std::string& backend, const py::object& check) {
  return call_on(input, backend, check, std::mem_fn(Function));
}

}  // namespace

void bind_functions(py::module_& module) {
  module.def("delaunay", [](const py::object& points, const py::object& segments, const std::string& backend,
                            const py::object& check) {
    std::optional<BorrowedArray> edges;
    if (!segments.is_none()) edges.emplace(segments);
    return call_on(points, backend, check, [&](ArrayFunctions& functions, const ArrayView& view) {
      return functions.delaunay(view, edges ? std::optional(edges->ready()) : std::nullopt);
    });
  });
  module.def("neighbours", call<&ArrayFunctions::neighbours>);
  module.def("voronoi", call<&ArrayFunctions::voronoi>);
  module.def("convex_hull", call<&ArrayFunctions::convex_hull>);
  module.def("label", [](const py::object& values, std::optional<double> threshold, bool diagonals,
                         const std::string& backend, const py::object& check) {
    return call_on(values, backend, check, [&](ArrayFunctions& functions, const ArrayView& view) {
      return functions.label(view, threshold, diagonals);
    });
  });
}

}  // namespace dynascope::python
