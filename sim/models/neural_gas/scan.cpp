#include "sim/models/neural_gas/scan.h"

#include <fmt/format.h>

#include <bit>
#include <numeric>

#include "kernels/core/error.h"
#include "sim/formats/mesh/mesh_reader.h"
#include "sim/formats/points/point_settings.h"
#include "sim/formats/table/columns.h"

namespace dynascope::neural_gas {
namespace {

using Names = std::array<const char*, 3>;
using Triple = std::array<const Column*, 3>;

std::optional<Triple> find_triple(const Features& features, std::initializer_list<Names> spellings) {
  for (const Names& names : spellings) {
    Triple found{};
    std::ranges::transform(names, found.begin(),
                           [&](const char* name) { return find_column(features.point_columns, name); });
    if (std::ranges::count(found, nullptr) == 0) return found;
  }
  return std::nullopt;
}

Double3 row_of(const Triple& columns, std::size_t row) {
  const Double3 values{columns[0]->values[row], columns[1]->values[row], columns[2]->values[row]};
  return std::isfinite(length(values)) ? values : Double3{};
}

// Files hold colours from 0 to 1, 255 or 65535.
double full_colour(const Triple& columns) {
  double most = 0;
  for (const Column* column : columns) {
    for (const double value : column->values) most = std::max(most, value);
  }
  if (most <= 1) return 1;
  return most <= 255 ? 255 : 65535;
}

std::uint32_t packed_colour(Double3 colour) {
  const auto byte = [](double value) {
    return static_cast<std::uint32_t>(std::lround(255 * std::clamp(value, 0.0, 1.0)));
  };
  return byte(colour.x) << 16U | byte(colour.y) << 8U | byte(colour.z);
}

// Empty if the file has no faces.
Mesh faces_of(const Features& features, std::string_view bytes, const Path& name) {
  if (!features.triangles.empty()) return {features.points, features.triangles};
  // As a mesh, such a table would be taken for an aerofoil and made into a wing.
  if (extension_of(name) == ".dat") return {};
  try {
    return parse_mesh(bytes, name);
  } catch (const InputError&) {
    return {};
  }
}

// Evenly by area.
std::vector<Double3> spread_over(const Mesh& mesh, Index count, std::uint64_t seed) {
  std::vector<Double3> points;
  const double density = static_cast<double>(count) / mesh.area();
  double due = 0.5;
  for (const auto& [a, b, c] : mesh.triangles) {
    const Double3 first = mesh.vertices[b] - mesh.vertices[a];
    const Double3 second = mesh.vertices[c] - mesh.vertices[a];
    for (due += density * length(cross(first, second)) / 2; due >= 1; --due) {
      const RandomWords words = draw(seed, Stream::FaceSample, 0, static_cast<std::uint32_t>(points.size()));
      const double reach = std::sqrt(words.precise(0));
      points.push_back(mesh.vertices[a] + (first * words.precise(1) + second * (1 - words.precise(1))) * reach);
    }
  }
  return points;
}

double longest_side(const Box& box) { return std::max({box.size().x, box.size().y, box.size().z}); }

// Leaves out this share of the points at each end of each axis.
Box core_of(const std::vector<Double3>& points, double share) {
  constexpr std::size_t kSamples = 50'000;
  Box core;
  std::vector<double> values(std::min(points.size(), kSamples));
  const auto outer = static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  for (int axis = 0; axis < 3; ++axis) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = points[i * points.size() / values.size()][axis];
    std::ranges::nth_element(values, values.begin() + outer);
    core.low[axis] = values[outer];
    std::ranges::nth_element(values, values.end() - 1 - outer);
    core.high[axis] = *(values.end() - 1 - outer);
  }
  return core;
}

// The box that points must lie in to be learned.
Box outlier_fence(const std::vector<Double3>& points, double sizes) {
  const Box core = core_of(points, 0.05);
  const double margin = sizes * longest_side(core) > 0 ? sizes * longest_side(core) : HUGE_VAL;
  return {core.low - Double3{margin, margin, margin}, core.high + Double3{margin, margin, margin}};
}

// A frame as it is read, before the whole sequence has fixed the scale.
struct RawFrame {
  Scan::Frame frame;
  std::vector<Double3> positions;
};

RawFrame take_points(const Features& features, double fence_sizes) {
  const auto colours = find_triple(
      features, {{"red", "green", "blue"}, {"r", "g", "b"}, {"diffuse_red", "diffuse_green", "diffuse_blue"}});
  const auto normals = find_triple(features, {{"nx", "ny", "nz"}, {"normal_x", "normal_y", "normal_z"}});
  const double full = colours ? full_colour(*colours) : 1;
  const Box fence = outlier_fence(features.points, fence_sizes);
  RawFrame taken{{.has_colours = colours.has_value(), .has_normals = normals.has_value()}};
  for (std::size_t i = 0; i < features.points.size(); ++i) {
    const Double3 p = features.points[i];
    if (lower_corner(upper_corner(p, fence.low), fence.high) != p) {
      taken.frame.outliers.push_back(p);
      continue;
    }
    const Double3 normal = normals ? row_of(*normals, i) : Double3{};
    taken.positions.push_back(p);
    taken.frame.points.push_back({{},
                                  colours ? packed_colour(row_of(*colours, i) * (1 / full)) : 0,
                                  packed_normal((normal * (1 / std::max(length(normal), 1e-300))).as<float>())});
  }
  // Scanners with no camera still write the columns.
  const std::vector<Point>& points = taken.frame.points;
  taken.frame.has_colours &= std::ranges::any_of(points, [](const Point& point) { return point.colour != 0; });
  taken.frame.has_normals &=
      std::ranges::any_of(points, [](const Point& point) { return point.normal != packed_normal({}); });
  return taken;
}

PointFile read_cloud(std::string_view bytes, const Path& name, const Settings& settings, std::uint64_t seed) {
  PointFile features = parse_features(bytes, name, point_options(settings));
  const std::string& source = settings.word("input.points");
  const Index units = settings.integer("units");
  if (source == "vertices" || (source == "auto" && std::ssize(features.points) >= units)) return features;
  const Mesh mesh = faces_of(features, bytes, name);
  if (!std::isnormal(mesh.area())) {
    if (source == "auto") return features;
    throw InputError(name.string() + ": input.points = faces, but it has no faces with any area. Use vertices");
  }
  const std::size_t vertices = features.points.size();
  features.points = spread_over(mesh, std::clamp<Index>(30 * units, 20'000, 30'000'000), seed);
  for (Double3& p : features.points) p.z = features.dimensions == 3 ? p.z : 0;
  features.point_columns.clear();
  if (source == "auto") {
    features.warnings.push_back(fmt::format(
        "The mesh has only {} vertices, so {} points on its faces are learned. Set input.points = vertices for those.",
        vertices, features.points.size()));
  }
  return features;
}

// The first frame's scale serves all, so that they stay in one space.
void convert_units(PointFile& cloud, const Path& name, const Settings& settings, bool is_first,
                   CoordinateScale& scale) {
  try {
    const CoordinateScale own = coordinate_scale(cloud, settings);
    if (is_first) scale = own;
    if (own.unit != scale.unit) {
      throw InputError(
          fmt::format("its unit is {}, and the first frame's is {}. Convert it, or set input.unit if they are the same",
                      own.unit, scale.unit));
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name.string(), error.what()));
  }
  if (!scale.converts()) return;
  for (Double3& p : cloud.points) p = scale.applied(p);
}

}  // namespace

Scan::Scan(const Input& input, const Settings& settings, std::uint64_t seed) {
  const bool is_sequence = holds_frames(*input.bytes);
  const std::vector<ArchivedFile> files =
      is_sequence ? unpack_frames(*input.bytes, input.path) : std::vector<ArchivedFile>{{"", *input.bytes}};
  std::vector<RawFrame> read;
  Index skipped = 0;
  Index flagged = 0;
  std::size_t outliers = 0;
  for (const ArchivedFile& file : files) {
    const Path name = is_sequence ? input.path / file.name : input.path;
    PointFile features = read_cloud(file.bytes, name, settings, seed);
    convert_units(features, name, settings, read.empty(), scale);
    const RawFrame& taken = read.emplace_back(take_points(features, settings.number("input.fence")));
    if (read.size() == 1) {
      bounds = {taken.positions[0], taken.positions[0]};
      coordinate_system = features.coordinate_system;
      warnings = features.warnings;
    }
    for (const Double3& p : taken.positions) bounds = {lower_corner(bounds.low, p), upper_corner(bounds.high, p)};
    dimensions = std::max(dimensions, features.dimensions);
    skipped += features.skipped_rows;
    flagged += std::ssize(features.flagged_points);
    outliers += taken.frame.outliers.size();
  }
  std::ranges::copy(omission_warnings(skipped, flagged), std::back_inserter(warnings));
  if (outliers > 0) {
    warnings.push_back(fmt::format(
        "Far outliers: {}. They are not learned, but count in quantisation_error. Set input.fence = 0 to learn them.",
        outliers));
  }

  const double side = longest_side(bounds);
  if (const double core = longest_side(core_of(read[0].positions, 0.25)); core > 0 && core < 1e-4 * side) {
    loses_detail = true;
    warnings.push_back(
        fmt::format("Most points lie within {:.3g}, but the cloud is {:.3g} wide, so their detail is lost "
                    "and quantisation_error may be undefined. Remove the stray points.",
                    core, side));
  }
  if (side > 1e100 || (side > 0 && side < 1e-100))
    throw InputError(
        fmt::format("{}: the cloud is {:.3g} wide, and must be from 1e-100 to 1e100", input.path.string(), side));
  to_world = {bounds.low + bounds.size() * 0.5, side > 0 ? side / 2 : 1};
  if (const double margin = std::max(1.0, 1e-3 * length(bounds.low)); side == 0)
    bounds = {bounds.low - Double3{margin, margin, margin}, bounds.high + Double3{margin, margin, margin}};
  for (auto& [frame, positions] : read) {
    for (std::size_t i = 0; i < positions.size(); ++i)
      frame.points[i].position = ((positions[i] - to_world.centre) * (1 / to_world.scale)).as<float>();
    for (Double3& p : frame.outliers) p = (p - to_world.centre) * (1 / to_world.scale);
    frames.push_back(std::move(frame));
  }
}

int count_distinct(const std::vector<Point>& points, int enough) {
  const std::size_t mask = std::bit_ceil(2 * std::min<std::size_t>(enough, points.size())) - 1;
  std::vector<const Point*> table(mask + 1);
  int count = 0;
  for (std::size_t i = 0; i < points.size() && count < enough; ++i) {
    const Float3 p = points[i].position;
    std::uint32_t hash = 0;
    // Adding zero turns -0 into 0.
    for (int axis = 0; axis < 3; ++axis) hash = scrambled(hash + std::bit_cast<std::uint32_t>(p[axis] + 0.0F));
    std::size_t place = hash & mask;
    while (table[place] != nullptr && table[place]->position != p) place = (place + 1) & mask;
    count += table[place] == nullptr ? 1 : 0;
    table[place] = &points[i];
  }
  return count;
}

}  // namespace dynascope::neural_gas
