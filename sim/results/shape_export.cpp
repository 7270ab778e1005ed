#include "sim/results/shape_export.h"

#include <fmt/format.h>

#include "kernels/core/error.h"
#include "sim/formats/points/feature_writer.h"

namespace dynascope {
namespace {

// One table holds only a graph's lines.
bool needs_node_table(const SimulationType& type, const std::string& name, const Path& path) {
  return type.find_output(name)->is_graph && extension_of(path) == ".csv";
}

std::vector<std::pair<std::string, Path>> surface_paths(const SimulationType& type, const Path& path) {
  if (!has_shapes(type)) throw InputError(type.name + " makes no mesh to export. Its results are written as VTK files");
  check_writable(path);
  std::vector<std::pair<std::string, Path>> paths;
  for (const Output& output : type.outputs) {
    if (output.type != Output::Type::Surface || !output.is_written || (!paths.empty() && extension_of(path) == ".stl"))
      continue;
    const std::string& name = output.quantity.name;
    paths.emplace_back(name, paths.empty() ? path : beside(path, name));
  }
  return paths;
}

}  // namespace

bool has_shapes(const SimulationType& type) {
  return std::ranges::count(type.outputs, Output::Type::Surface, &Output::type) > 0;
}

std::vector<Path> shape_files(const SimulationType& type, const Path& path) {
  std::vector<Path> files;
  for (const auto& [name, own] : surface_paths(type, path)) {
    std::ranges::copy(written_files(own), std::back_inserter(files));
    if (needs_node_table(type, name, own)) files.push_back(beside(own, "nodes"));
  }
  return files;
}

std::vector<std::string> export_shapes(Run& run, const Path& path) {
  std::vector<std::string> notes;
  bool has_any = false;
  for (const auto& [name, own] : surface_paths(*run.scene().type, path)) {
    if (!run.simulation().offers(name)) continue;
    has_any = true;
    const Features features = run.simulation().features(name);
    std::ranges::copy(write_features(own, features), std::back_inserter(notes));
    if (needs_node_table(*run.scene().type, name, own))
      write_features(beside(own, "nodes"),
                     {.dimensions = 3, .points = features.points, .point_columns = features.point_columns});
  }
  if (!has_any)
    notes.push_back(path.filename().string() + " was not written: this run has no surface or points to export.");
  return notes;
}

}  // namespace dynascope
