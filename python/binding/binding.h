// What the parts of the module dynascope._core share.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "sim/base/array_view.h"
#include "sim/script/scene_draft.h"

namespace dynascope::python {

namespace py = pybind11;

void bind_interpreter(py::module_& module);
void bind_arrays(py::module_& module);
void bind_scene(py::module_& module);
void bind_run(py::module_& module);
void bind_functions(py::module_& module);

// Lets other threads run Python while it lives. Once the interpreter is ending, any thread but its own stops here for
// good: going on would use what the process is destroying.
class WithoutGil {
 public:
  WithoutGil();
  ~WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

  // Takes the GIL for a moment, to run signals' handlers and then `work`. Throws what those raise.
  void pause(const std::function<void()>& work = {});

 private:
  void release();
  void acquire();

  PyThreadState* state_ = nullptr;
};

// A buffer, or a DLPack capsule of memory on a GPU. Make it and destroy it with the GIL.
class BorrowedArray {
 public:
  explicit BorrowedArray(const py::object& given);

  // Call it without the GIL, since it waits for whatever is writing the array.
  [[nodiscard]] const ArrayView& ready() const;

 private:
  py::object capsule_;
  py::buffer_info buffer_;
  ArrayView view_{};
};

// Bytes that are not UTF-8 are replaced.
py::str to_str(std::string_view text);
py::object to_python(const Value& value);
py::dict describe(const Quantity& quantity);
// Each with its value, and what is declared of it.
py::list describe(const Settings& settings);

// A key, its text, and perhaps a file.
using GivenAssignment = std::tuple<std::string, std::string, std::optional<Input>>;
std::vector<Assignment> assignments_of(const std::vector<GivenAssignment>& given);
Moment moment_of(const SimulationType& type, std::optional<Index> steps, const std::optional<std::string>& time,
                 bool finished);

}  // namespace dynascope::python
