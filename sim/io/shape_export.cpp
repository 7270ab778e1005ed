#include "sim/io/shape_export.h"

#include <fmt/format.h>

#include "kernels/core/error.h"
#include "sim/io/feature_writer.h"

namespace dynascope {
namespace {

std::vector<std::pair<std::string, Path>> surface_paths(const SimulationType& type, const Path& path) {
  if (!has_shapes(type)) throw InputError(type.name + " makes no mesh to export. Its results are written as VTK files");
  check_writable(path);
  std::vector<std::pair<std::string, Path>> paths;
  for (const Output& output : type.outputs) {
    if (output.type != Output::Type::Surface || !output.is_written || (!paths.empty() && extension_of(path) == ".stl"))
      continue;
    const std::string& name = output.quantity.name;
    const Path beside =
        path.parent_path() / fmt::format("{}-{}{}", path.stem().string(), name, path.extension().string());
    paths.emplace_back(name, paths.empty() ? path : beside);
  }
  return paths;
}

}  // namespace

bool has_shapes(const SimulationType& type) {
  return std::ranges::count(type.outputs, Output::Type::Surface, &Output::type) > 0;
}

std::vector<Path> shape_files(const SimulationType& type, const Path& path) {
  std::vector<Path> files;
  for (const auto& [name, own] : surface_paths(type, path))
    std::ranges::copy(written_files(own), std::back_inserter(files));
  return files;
}

std::vector<std::string> export_shapes(Run& run, const Path& path) {
  std::vector<std::string> notes;
  bool has_any = false;
  for (const auto& [name, own] : surface_paths(*run.scene().type, path)) {
    if (!run.simulation().offers(name)) continue;
    has_any = true;
    std::ranges::copy(write_features(own, run.simulation().features(name)), std::back_inserter(notes));
  }
  if (!has_any)
    notes.push_back(path.filename().string() + " was not written: this run has no surface or points to export.");
  return notes;
}

}  // namespace dynascope
