// Small versions of the presets, and a test body for each preset on each back end.
#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "sim/engine/run.h"
#include "sim/scene/registry.h"
#include "sim/scene/scene_file.h"
#include "tests/support/backends.h"

namespace dynascope {

inline bool is_coupled(const Scene& scene) {
  return scene.type->name == "angiogenesis" && scene.parameters.word("model") == "coupled";
}

inline Scene small(const std::string& preset, Index size = 36) {
  Scene scene = load_preset(preset);
  scene.parameters.set(scene.type->factory->size_key, size);
  // A step of the coupled tissue is many solves, and its network grows with time.
  if (is_coupled(scene) && size <= 36) {
    scene.parameters.set("resolution", size / 2 + 2);
    scene.parameters.set("time_step", 0.025);
    scene.parameters.set("bed.spacing", 170.0);
  }
  return scene;
}

inline Scene flow_scene(const std::string& parameters, const std::string& objects) {
  return parse_scene("simulation = 'fluid'\n[parameters]\n" + parameters + "\n[objects]\n" + objects, "flow.toml");
}

inline std::string as_obj(const Mesh& mesh) {
  std::string text;
  for (const Double3& p : mesh.vertices) text += fmt::format("v {} {} {}\n", p.x, p.y, p.z);
  for (const auto& [a, b, c] : mesh.triangles) text += fmt::format("f {} {} {}\n", a + 1, b + 1, c + 1);
  return text;
}

template <class T>
std::vector<T> fetch(const Run& run, const void* data, Index count) {
  std::vector<T> values(count);
  run.executor().download(values.data(), data, values.size() * sizeof(T));
  return values;
}

inline std::vector<float> fetch_field(const Run& run, const std::string& name) {
  const FieldView view = run.simulation().field(name);
  return fetch<float>(run, view.samples.values, cell_count(view.grid.points) * view.samples.components);
}

inline const std::vector<double>& column(const std::vector<Column>& columns, std::string_view name) {
  return columns.at(std::ranges::find(columns, name, &Column::name) - columns.begin()).values;
}

class OnEachPreset : public testing::TestWithParam<std::tuple<std::string, Backend>> {
 protected:
  void SetUp() override {
    if (backend() == Backend::Cuda) {
      SKIP_WITHOUT_GPU();
    }
    executor_ = std::make_unique<Executor>(backend());
  }
  static std::string preset() { return std::get<0>(GetParam()); }
  static Backend backend() { return std::get<1>(GetParam()); }
  Executor& executor() { return *executor_; }

 private:
  std::unique_ptr<Executor> executor_;
};

inline std::string test_name(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == '/' || c == '-'; }, '_');
  return text;
}

}  // namespace dynascope

#define ON_EACH_PRESET(Suite)                                                                                     \
  INSTANTIATE_TEST_SUITE_P(                                                                                       \
      , Suite, testing::Combine(testing::ValuesIn(preset_names()), testing::Values(Backend::Cpu, Backend::Cuda)), \
      [](const auto& test) {                                                                                      \
        return test_name(std::get<0>(test.param)) + "_" + backend_name(std::get<1>(test.param));                  \
      })
