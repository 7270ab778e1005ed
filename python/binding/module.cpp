// The module dynascope._core. The package dynascope is its public face.
#include "python/binding/binding.h"

PYBIND11_MODULE(_core, module) {
  using namespace dynascope::python;
  bind_interpreter(module);
  bind_arrays(module);
  bind_scene(module);
  bind_run(module);
  bind_functions(module);
}
