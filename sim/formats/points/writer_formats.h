// The formats behind write_features, and what they share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/formats/points/feature_writer.h"

namespace dynascope {

// A sentence for each thing that a format could not hold.
class Omissions {
 public:
  explicit Omissions(const Path& path) : file_(path.filename().string()) {}

  void add(std::string_view what);
  // `owners` are "points", "segments" or "triangles".
  void add_columns(std::string_view owners, const std::vector<Column>& columns, const Column* except = nullptr);
  void add_loose_points(const Features& features, bool segments_are_written);

  std::vector<std::string> sentences;

 private:
  std::string file_;
};

void write_legacy_vtk(const Path& path, const Features& features, Omissions& omissions);
void write_ply(const Path& path, const Features& features, Omissions& omissions);
void write_obj(const Path& path, const Features& features, Omissions& omissions);
void write_stl(const Path& path, const Features& features, Omissions& omissions);
void write_node_files(const Path& path, const Features& features, Omissions& omissions);
void write_csv(const Path& path, const Features& features, Omissions& omissions);
void write_graphml(const Path& path, const Features& features, Omissions& omissions);
void write_geojson(const Path& path, const Features& features, Omissions& omissions);

// The .node, .ele and .poly files, of which `path` is one.
std::vector<Path> node_files(const Path& path);

}  // namespace dynascope
