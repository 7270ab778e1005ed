#include "sim/models/geometry/point_objects.h"

#include <fmt/format.h>

#include <map>
#include <numeric>

#include "kernels/geometry/delaunay.h"
#include "kernels/geometry/generator_kernels.h"
#include "sim/base/text.h"
#include "sim/base/units.h"
#include "sim/formats/points/point_settings.h"
#include "sim/formats/table/axis_names.h"

namespace dynascope::geometry {
namespace {

// `class` picks among the points of surveys, and leaves lines alone.
PointFile read_one(const Input& file, const Settings& settings, PointOptions options, bool is_survey) {
  const std::string& wanted = settings.word("class");
  options.keeps_noise |= wanted == "7" || wanted == "18";
  PointFile points = parse_features(*file.bytes, file.path, options);
  try {
    if (is_survey && wanted != "all") keep_classes(points, codes_of_class(wanted));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.path.string(), error.what()));
  }
  return points;
}

// A plain table of points is one line, in its order.
void give_role(PointFile& file, const std::string& role) {
  const auto count = static_cast<int>(file.points.size());
  const bool is_boundary = role == "boundary";
  if (role == "points") file.segments.clear();
  if (role != "points" && file.segments.empty()) {
    if (count < (is_boundary ? 3 : 2)) throw InputError(fmt::format("it has too few points for a {}", role));
    for (int i = 1; i < count; ++i) file.segments.push_back({i - 1, i});
    if (is_boundary && file.points.front() != file.points.back()) file.segments.push_back({count - 1, 0});
  }
  if (!is_boundary) file.holes.clear();
  if (is_boundary && !file.holes.empty())
    throw InputError("its holes are marked by points, which only the scene's input may have. Give them as inner rings");
  if (!is_boundary || std::ranges::all_of(file.polygons, [](int polygon) { return polygon < 0; }))
    file.polygons.assign(file.segments.size(), is_boundary ? 0 : -1);
}

// A file that names no system or unit is taken to have the others'.
void match_coordinates(PointFile& all, PointFile& more) {
  for (const auto system :
       {&PointFile::vertical_system, static_cast<std::string PointFile::*>(&PointFile::coordinate_system)}) {
    if (!(all.*system).empty() && !(more.*system).empty() && all.*system != more.*system)
      throw InputError(
          fmt::format("its coordinate system, {}, is not that of the files before it, {}. Save them in one",
                      quote(more.*system), quote(all.*system)));
    if ((all.*system).empty()) all.*system = more.*system;
  }
  for (int axis = 0; axis < 3; ++axis) {
    std::string& unit = all.units.at(axis);
    const std::string& own = more.units.at(axis);
    if (unit.empty()) unit = own;
    if (own.empty() || own == unit) continue;
    const std::optional<double> ratio = unit_ratio(own, unit);
    if (!ratio)
      throw InputError(fmt::format("its {} is in {}, and that of the files before it in {}. Save them in one unit",
                                   "xyz"[axis], quote(own), quote(unit)));
    for (Double3& p : more.points) p[axis] *= *ratio;
  }
}

void append(PointFile& all, PointFile more) {
  const auto first = static_cast<int>(all.points.size());
  all.polygons.resize(all.segments.size(), -1);
  more.polygons.resize(more.segments.size(), -1);
  const int first_polygon = all.polygons.empty() ? 0 : std::ranges::max(all.polygons) + 1;
  for (std::size_t i = 0; i < more.segments.size(); ++i) {
    all.segments.push_back({first + more.segments[i].from, first + more.segments[i].to});
    all.polygons.push_back(more.polygons[i] < 0 ? -1 : first_polygon + more.polygons[i]);
  }
  const auto extend = [](auto& list, const auto& others) { list.insert(list.end(), others.begin(), others.end()); };
  extend(all.points, more.points);
  extend(all.holes, more.holes);
  extend(all.input_indices, more.input_indices);
  extend(all.flagged_points, more.flagged_points);
  extend(all.warnings, more.warnings);
  all.skipped_rows += more.skipped_rows;
  all.dimensions = std::max(all.dimensions, more.dimensions);
  for (const Column& column : more.point_columns) {
    auto same = std::ranges::find(all.point_columns, column.name, &Column::name);
    if (same == all.point_columns.end())
      same = all.point_columns.insert(same, {column.name, first == 0, std::vector(first, kUndefined)});
    same->is_whole &= column.is_whole;
    extend(same->values, column.values);
  }
  for (Column& column : all.point_columns) {
    column.is_whole &= column.values.size() == all.points.size();
    column.values.resize(all.points.size(), kUndefined);
  }
}

// Gives points the height of the surface through the others or, beyond that, of the nearest of them.
void drape(Executor& executor, const std::vector<Double3>& terrain, std::vector<Double3*> flat) {
  const Buffer<Double3> points(executor, terrain);
  Delaunay delaunay(executor);
  delaunay.start({points.data(), points.size()});
  delaunay.finish();
  IndexedMesh mesh(executor);
  delaunay.collect(mesh);
  const auto x_of = [](const Double3* p) { return p->x; };
  std::ranges::sort(flat, {}, x_of);
  for (Double3* p : flat) p->z = kUndefined;
  for (const Int3 corners : mesh.triangles.to_host()) {
    const auto [a, b, c] = std::array{terrain[corners.x], terrain[corners.y], terrain[corners.z]};
    const Box box{lower_corner(a, lower_corner(b, c)), upper_corner(a, upper_corner(b, c))};
    for (auto next = std::ranges::lower_bound(flat, box.low.x, {}, x_of);
         next != flat.end() && (*next)->x <= box.high.x; ++next) {
      Double3& p = **next;
      if (p.y < box.low.y || p.y > box.high.y || !std::isnan(p.z)) continue;
      const auto area = [&](Double3 u, Double3 v) { return (u.x - p.x) * (v.y - p.y) - (u.y - p.y) * (v.x - p.x); };
      const Double3 weights = Double3{area(b, c), area(c, a), area(a, b)} * (1 / cross(b - a, c - a).z);
      if (std::min({weights.x, weights.y, weights.z}) >= -1e-12) p.z = dot(weights, {a.z, b.z, c.z});
    }
  }
  for (Double3* p : flat) {
    const auto distance = [&](Double3 q) { return (q.x - p->x) * (q.x - p->x) + (q.y - p->y) * (q.y - p->y); };
    if (std::isnan(p->z)) p->z = std::ranges::min(terrain, {}, distance).z;
    p->z = as_coordinate(p->z);
  }
}

}  // namespace

void add_roles(Schema& schema) {
  Parameter columns = schema["columns"];
  columns.when.clear();
  columns.line = Parameter::Line::One;
  columns.help = "Names this table's columns, in place of the scene's `columns`.";
  const std::vector<Parameter> own = {file_parameter("Any file that can be the input."), columns};
  const Changes from_files = {{"generator", std::string("file")}};
  schema.add_role({"points", "A set of points. Any lines in its file are left out.", own, {}, {}, from_files});
  schema.add_role({"breakline",
                   "Lines that the triangles follow. A table's points are joined in their order.",
                   own,
                   {},
                   {},
                   from_files});
  schema.add_role({"boundary",
                   "Polygons that the result is cut to. A table's points make one ring.",
                   own,
                   {},
                   {},
                   {from_files[0], {"keep", std::string("inside")}}});
}

PointFile read_points(Executor& executor, const Setup& setup) {
  const Settings& settings = setup.settings;
  const std::vector<Object> objects = settings.objects_in_use();
  PointFile all;
  if (setup.input) all = read_one(*setup.input, settings, point_options(settings), true);
  if (objects.empty()) return all;
  std::vector<double> owners(all.points.size());
  std::vector<bool> has_height(all.points.size(), all.dimensions == 3);
  for (std::size_t i = 0; i < objects.size(); ++i) {
    const Object& object = objects[i];
    try {
      if (!setup.files.contains(object.name)) throw InputError("it has no file. Give it one");
      PointOptions options = point_options(settings);
      if (const std::string& columns = settings.word(object.key("columns")); !columns.empty())
        name_columns(options, columns);
      PointFile more = read_one(setup.files.at(object.name), settings, options, object.role->name == "points");
      give_role(more, object.role->name);
      match_coordinates(all, more);
      owners.insert(owners.end(), more.points.size(), static_cast<double>(i + 1));
      has_height.insert(has_height.end(), more.points.size(), more.dimensions == 3);
      append(all, std::move(more));
    } catch (const InputError& error) {
      throw object_error(object.name, error.what());
    }
  }
  all.point_columns.push_back({"object", true, std::move(owners)});
  std::vector<Double3> terrain;
  std::vector<Double3*> flat;
  for (std::size_t i = 0; i < all.points.size(); ++i) {
    Double3& p = all.points[i];
    has_height[i] ? terrain.push_back({as_coordinate(p.x), as_coordinate(p.y), p.z}) : flat.push_back(&p);
  }
  if (terrain.empty() || flat.empty()) return all;
  all.warnings.push_back(
      fmt::format("Points with no height, which take that of the surface through the others: {}.", flat.size()));
  drape(executor, terrain, std::move(flat));
  return all;
}

}  // namespace dynascope::geometry
