// Living in an interpreter: its lock, its exceptions, its forks and its end.
#include <omp.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "python/binding/binding.h"
#include "sim/base/programs.h"
#include "sim/base/text.h"
#include "sim/script/scripted_run.h"

namespace dynascope::python {
namespace {

std::atomic<int> threads_at_work = 0;
std::atomic<std::thread::id> ending_thread;

bool must_stop() {
  const std::thread::id ending = ending_thread;
  return ending != std::thread::id() && ending != std::this_thread::get_id();
}

[[noreturn]] void stop_for_good() {
  --threads_at_work;
  for (;;) ::pause();
}

void wait_for_other_threads() {
  ending_thread = std::this_thread::get_id();
  const py::gil_scoped_release released;
  while (threads_at_work > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

template <class Error>
py::object add_exception(py::module_& module, const char* name, const py::handle& base, const char* help) {
  static PyObject* const type =
      PyErr_NewExceptionWithDoc((std::string("dynascope.") + name).c_str(), help, base.ptr(), nullptr);
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 asks for this signature
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Error& error) {
      PyErr_SetObject(type, to_str(as_sentence(error.what())).ptr());
    }
  });
  module.attr(name) = py::handle(type);
  return py::reinterpret_borrow<py::object>(type);
}

}  // namespace

WithoutGil::WithoutGil() { release(); }
WithoutGil::~WithoutGil() { acquire(); }

void WithoutGil::release() {
  ++threads_at_work;
  state_ = PyEval_SaveThread();
  if (must_stop()) stop_for_good();
}

void WithoutGil::acquire() {
  if (state_ == nullptr) return;
  if (must_stop()) stop_for_good();
  PyEval_RestoreThread(std::exchange(state_, nullptr));
  --threads_at_work;
}

void WithoutGil::pause(const std::function<void()>& work) {
  acquire();
  try {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    if (work) work();
  } catch (const std::exception&) {
    release();
    throw;
  }
  release();
}

py::str to_str(std::string_view text) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is given
  return py::reinterpret_steal<py::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

void bind_interpreter(py::module_& module) {
  const py::object bad_input = add_exception<InputError>(
      module, "InputError", PyExc_ValueError, "A key, a value, an array or a file is refused. Nothing has changed.");
  add_exception<TooLargeError>(module, "TooLargeError", bad_input, "It would not fit in memory.");
  add_exception<ResourceError>(module, "ResourceError", PyExc_RuntimeError,
                               "The GPU, the disk, OpenGL or a helper program failed.");
  add_exception<DivergedError>(module, "DivergedError", PyExc_RuntimeError, "The run has diverged, and cannot go on.");

  py::module_::import("atexit").attr("register")(py::cpp_function(wait_for_other_threads));
  // A child would wait for ever for OpenMP's threads, which a fork leaves behind.
  py::module_::import("os").attr("register_at_fork")(
      py::arg("before") = py::cpp_function([] { omp_pause_resource_all(omp_pause_soft); }),
      py::arg("after_in_child") = py::cpp_function([] { threads_at_work = 0; }));

  module.attr("version") = DYNASCOPE_VERSION;
  module.def("program", [] { return own_program("dynascope"); });
  module.def("backend_named", [](const std::string& name) { return backend_name(backend_named(name)); });
}

}  // namespace dynascope::python
