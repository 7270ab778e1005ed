#include "sim/formats/points/feature_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/points/writer_formats.h"
#include "sim/formats/vtk/vtk_files.h"

namespace dynascope {
namespace {

void write_vtp(const Path& path, const Features& features, Omissions& /*omissions*/) {
  write_features_vtp(path, {}, features);
}

using Writer = void (*)(const Path&, const Features&, Omissions&);

const std::map<std::string, Writer>& writers() {
  static const std::map<std::string, Writer> table = {
      {".vtp", write_vtp},         {".vtk", write_legacy_vtk},  {".ply", write_ply},        {".obj", write_obj},
      {".stl", write_stl},         {".node", write_node_files}, {".ele", write_node_files}, {".poly", write_node_files},
      {".geojson", write_geojson}, {".csv", write_csv},         {".graphml", write_graphml}};
  return table;
}

}  // namespace

void Omissions::add(std::string_view what) { sentences.push_back(fmt::format("{} does not hold {}.", file_, what)); }

void Omissions::add_columns(std::string_view owners, const std::vector<Column>& columns, const Column* except) {
  std::vector<std::string> names;
  for (const Column& column : columns) {
    if (&column != except && !column.values.empty()) names.push_back(quote(column.name));
  }
  if (!names.empty()) add(fmt::format("the {}' {}; a .vtp file would", owners, fmt::join(names, ", ")));
}

void Omissions::add_loose_points(const Features& features, bool segments_are_written) {
  std::vector<bool> used(features.points.size());
  for (const auto& [a, b, c] : features.triangles) used[a] = used[b] = used[c] = true;
  if (segments_are_written) {
    for (const auto& [from, to] : features.segments) used[from] = used[to] = true;
  }
  if (const auto loose = std::count(used.begin(), used.end(), false); loose > 0) {
    add(fmt::format("the points that belong to no triangle{}: {} of {}", segments_are_written ? " or segment" : "",
                    loose, used.size()));
  }
}

const std::vector<std::string>& writable_extensions() {
  static const std::vector<std::string> extensions = keys_of(writers());
  return extensions;
}

void check_writable(const Path& path) {
  if (writers().contains(extension_of(path))) return;
  throw InputError(fmt::format("{}: {} is not a format that can be written. Choose from: {}", path.string(),
                               quote(extension_of(path)), fmt::join(writable_extensions(), ", ")));
}

std::vector<Path> written_files(const Path& path) {
  const auto writer = writers().find(extension_of(path));
  return writer != writers().end() && writer->second == write_node_files ? node_files(path) : std::vector{path};
}

std::vector<std::string> write_features(const Path& path, const Features& features) {
  check_writable(path);
  Omissions omissions(path);
  writers().at(extension_of(path))(path, features, omissions);
  return std::move(omissions.sentences);
}

}  // namespace dynascope
