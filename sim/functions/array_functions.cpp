#include "sim/functions/array_functions.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "kernels/analysis/labelling.h"
#include "kernels/geometry/adjacency_kernels.h"
#include "kernels/geometry/delaunay.h"
#include "kernels/geometry/hull_3d.h"
#include "sim/base/text.h"
#include "sim/script/scripted_run.h"

namespace dynascope {
namespace {

using namespace geometry;

constexpr AllowedNumbers kExactCoordinates{-kLargestCoordinate, kLargestCoordinate, kSmallestCoordinate};

// Both back ends give the same bits, so the choice may follow the size.
Backend backend_for(const std::string& name, const ArrayView& input) {
  constexpr Index kWorthTheGpu = 50'000;
  if (name != "auto") return backend_named(name);
  return input.device.backend == Backend::Cuda || input.size() >= kWorthTheGpu ? backend_named(name) : Backend::Cpu;
}

Cloud cloud_of(const Buffer<double>& coordinates) {
  return {reinterpret_cast<const Double3*>(coordinates.data()), coordinates.size() / 3};
}

void check_room(const Executor& executor, const ArrayView& points, double bytes_each) {
  const double needed = bytes_each * static_cast<double>(points.shape.empty() ? 0 : points.shape[0]);
  if (needed < 1e8) return;
  if (const auto room = static_cast<double>(free_memory(executor.backend())); needed > room) {
    throw TooLargeError(fmt::format("{} points need {} of {}memory, and {} is free", points.shape[0],
                                    format_bytes(needed), executor.on_gpu() ? "GPU " : "", format_bytes(room)));
  }
}

IndexedMesh built(Executor& executor, Construction& construction, Cloud cloud, const std::function<void()>& pause) {
  for (construction.start(cloud); !construction.is_finished(); construction.take_round()) {
    if (pause) pause();
  }
  IndexedMesh mesh(executor);
  construction.collect(mesh);
  return mesh;
}

Buffer<int> neighbours_of(Executor& executor, const Int3* triangles, Index count, Index points) {
  Sorter sorter(executor);
  const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(points)));
  for_each(executor, 3 * count, KeySides{triangles, bits, sorter.prepare(3 * count)});
  Buffer<int> neighbours(executor, 3 * count);
  for_each(executor, 3 * count, PairSides{sorter.sort(2 * bits), 3 * count, neighbours.data()});
  executor.wait();
  return neighbours;
}

// A hull's facets, which are lines in the plane and triangles in space.
struct Facets {
  std::vector<int> simplices;
  std::vector<int> vertices;
  std::vector<double> equations;
  double volume = 0;
  double area = 0;

  // `outwards` is as long as the facet is large.
  void add(std::initializer_list<int> corners, Double3 corner, Double3 outwards, Double3 inside) {
    const Double3 normal = outwards * (1 / length(outwards));
    simplices.insert(simplices.end(), corners);
    for (int axis = 0; axis < std::ssize(corners); ++axis) equations.push_back(normal[axis]);
    equations.push_back(-dot(normal, corner));
    area += length(outwards);
    volume += dot(corner - inside, outwards) / static_cast<double>(corners.size());
  }
};

Facets facets_of(const IndexedMesh& mesh, std::span<const Double3> points, bool is_planar) {
  Facets facets;
  if (is_planar) {
    for (const auto& [from, to] : mesh.lines.to_host()) {
      const Double3 along = points[to] - points[from];
      facets.add({from, to}, points[from], {along.y, -along.x, 0}, points[0]);
      facets.vertices.push_back(from);
    }
    return facets;
  }
  for (const auto& [a, b, c] : mesh.triangles.to_host())
    facets.add({a, b, c}, points[a], cross(points[b] - points[a], points[c] - points[a]) * 0.5, points[0]);
  facets.vertices = facets.simplices;
  std::ranges::sort(facets.vertices);
  facets.vertices.erase(std::ranges::unique(facets.vertices).begin(), facets.vertices.end());
  return facets;
}

void refuse_flat(const IndexedMesh& mesh, Index dimensions) {
  constexpr std::array kCases = {"are all the same", "lie on one line", "lie in one plane"};
  if (mesh.dimensions >= dimensions) return;
  throw InputError(fmt::format("the points {}, where they are expected to span {} dimensions",
                               kCases.at(mesh.dimensions), dimensions));
}

}  // namespace

ArrayFunctions::ArrayFunctions(const std::string& backend, const ArrayView& input, std::function<void()> pause)
    : executor_(backend_for(backend, input)),
      pool_(std::make_shared<ArrayPool>(input.device.backend)),
      pause_(std::move(pause)) {}

Array ArrayFunctions::result(const void* values, Element element, std::vector<Index> shape) {
  Array array(executor_, values, element, std::move(shape), *pool_);
  executor_.wait();
  return array;
}

FunctionResult ArrayFunctions::delaunay(const ArrayView& points, const std::optional<ArrayView>& segments) {
  check_room(executor_, points, Delaunay::kBytesPerPoint + (segments ? Delaunay::kConstraintBytesPerPoint : 0) + 48);
  const Buffer<double> coordinates = gathered_points(executor_, points, "points", {2}, kExactCoordinates);
  const Cloud cloud = cloud_of(coordinates);
  Delaunay triangulation(executor_);
  if (segments) {
    const Buffer<int> ends = gathered_indices(executor_, *segments, "segments", 2, cloud.count);
    Constraints constraints{downloaded(executor_, reinterpret_cast<const Segment*>(ends.data()), ends.size() / 2)};
    constraints.polygons.assign(constraints.segments.size(), -1);
    triangulation.constrain(std::move(constraints));
  }
  const IndexedMesh mesh = built(executor_, triangulation, cloud, pause_);
  refuse_flat(mesh, 2);
  FunctionResult found{{{"simplices", result(mesh.triangles.data(), Element::Int32, {mesh.triangles.count, 3})}}};
  if (mesh.cloud.count == cloud.count) return found;
  const ArrayView plan{mesh.cloud.points, NumberType::Float64, {mesh.cloud.count, 2}, {24, 8}, executor_.device()};
  found.arrays.emplace("points",
                       result(gathered<double>(executor_, plan, "points").data(), Element::Float64, plan.shape));
  return found;
}

FunctionResult ArrayFunctions::neighbours(const ArrayView& triangles) {
  constexpr Index kAny = std::numeric_limits<int>::max();
  if (triangles.size() > kAny) throw TooLargeError("there are too many triangles to number their sides");
  const Buffer<int> corners = gathered_indices(executor_, triangles, "simplices", 3, kAny);
  const Buffer<int> found =
      neighbours_of(executor_, reinterpret_cast<const Int3*>(corners.data()), corners.size() / 3, kAny);
  return {{{"neighbors", result(found.data(), Element::Int32, triangles.shape)}}};
}

FunctionResult ArrayFunctions::voronoi(const ArrayView& points) {
  check_room(executor_, points, Delaunay::kBytesPerPoint + 6 * Sorter::kBytesPerItem + 48);
  const Buffer<double> coordinates = gathered_points(executor_, points, "points", {2}, kExactCoordinates);
  const Cloud cloud = cloud_of(coordinates);
  Delaunay triangulation(executor_);
  const IndexedMesh mesh = built(executor_, triangulation, cloud, pause_);
  refuse_flat(mesh, 2);
  const Index count = mesh.triangles.count;
  const Buffer<int> across = neighbours_of(executor_, mesh.triangles.data(), count, cloud.count);
  const Buffer<Point> centres(executor_, count);
  for_each(executor_, count, WriteCircumcentres{cloud.points, mesh.triangles.data(), centres.data()});
  FunctionResult found{{{"vertices", result(centres.data(), Element::Float64, {count, 2})}}};
  Collector collector(executor_);
  Collection<Segment> ridges(executor_);
  for (const bool gives_points : {true, false}) {
    if (pause_) pause_();
    collector.collect(3 * count, EmitRidges{cloud.points, mesh.triangles.data(), across.data(), gives_points}, ridges);
    found.arrays.emplace(gives_points ? "ridge_points" : "ridge_vertices",
                         result(ridges.data(), Element::Int32, {ridges.count, 2}));
  }
  return found;
}

FunctionResult ArrayFunctions::convex_hull(const ArrayView& points) {
  check_room(executor_, points, ConvexHull3d::kBytesPerPoint + 48);
  const Buffer<double> coordinates = gathered_points(executor_, points, "points", {2, 3}, kExactCoordinates);
  const Cloud cloud = cloud_of(coordinates);
  const Index dimensions = points.shape[1];
  std::unique_ptr<Construction> hull;
  if (dimensions == 2) {
    hull = std::make_unique<ConvexHull2d>(executor_);
  } else {
    hull = std::make_unique<ConvexHull3d>(executor_);
  }
  const IndexedMesh mesh = built(executor_, *hull, cloud, pause_);
  refuse_flat(mesh, dimensions);
  const std::vector<Double3> fetched = downloaded(executor_, cloud.points, executor_.on_gpu() ? cloud.count : 0);
  const Facets facets =
      facets_of(mesh, executor_.on_gpu() ? fetched : std::span(cloud.points, cloud.count), dimensions == 2);
  const Index count = std::ssize(facets.simplices) / dimensions;
  return {{{"simplices", result(facets.simplices.data(), Element::Int32, {count, dimensions})},
           {"vertices", result(facets.vertices.data(), Element::Int32, {std::ssize(facets.vertices)})},
           {"equations", result(facets.equations.data(), Element::Float64, {count, dimensions + 1})}},
          {{"volume", facets.volume}, {"area", facets.area}}};
}

FunctionResult ArrayFunctions::label(const ArrayView& values, std::optional<double> threshold, bool joins_diagonals) {
  if (values.shape.empty() || values.shape.size() > 3 || values.size() == 0 ||
      std::ranges::max(values.shape) > std::numeric_limits<int>::max() / 2)
    throw InputError(fmt::format("values has the shape {}, where 1 to 3 axes are expected, each of 1 to 1e9 cells",
                                 format_shape(values.shape)));
  if (threshold && !std::isfinite(*threshold)) throw InputError("threshold is expected to be a finite number");
  Int3 cells{1, 1, 1};
  for (int axis = 0; axis < std::ssize(values.shape); ++axis)
    cells[axis] = static_cast<int>(values.shape.rbegin()[axis]);
  const Buffer<float> marks = selected(executor_, values, "values", threshold);
  if (pause_) pause_();
  analysis::Labelling labelling(executor_);
  labelling.label({{marks.data()}, cells}, {0.5F}, {{}, joins_diagonals});
  // The marks are no longer needed.
  auto* labels = reinterpret_cast<int*>(marks.data());
  labelling.write(labels);
  return {{{"labels", result(labels, Element::Int32, values.shape)}},
          {{"count", static_cast<double>(labelling.count())}}};
}

}  // namespace dynascope
