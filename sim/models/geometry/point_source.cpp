#include "sim/models/geometry/point_source.h"

#include <fmt/format.h>

#include "kernels/core/error.h"
#include "sim/base/parallel.h"
#include "sim/formats/points/point_settings.h"
#include "sim/models/geometry/point_objects.h"

namespace dynascope::geometry {
namespace {

// The least whole number whose square or cube holds the count.
int grid_side(int count, int dimensions) {
  auto side = static_cast<int>(std::pow(count, 1.0 / dimensions));
  while (cell_count({side, side, dimensions == 3 ? side : 1}) < count) ++side;
  return side;
}

PointGenerator recipe_of(const Settings& settings, std::uint64_t seed, double swirl) {
  const std::vector<std::string>& choices = settings.schema()["generator"].choices;
  const auto generator =
      static_cast<Generator>(std::ranges::find(choices, settings.word("generator")) - choices.begin());
  const int dimensions = wants_planar(settings) || generator == Generator::Islands ? 2 : 3;
  const int count = settings.integer("count");
  return {generator,
          dimensions,
          count,
          grid_side(count, dimensions),
          seed,
          settings.number("size"),
          settings.vector("centre"),
          settings.number("ring_width"),
          settings.number("relief"),
          swirl};
}

}  // namespace

bool wants_planar(const Settings& settings) {
  return settings.word("task") == "delaunay" || settings.integer("dimensions") == 2;
}

PointSource::PointSource(Executor& executor, const Setup& setup) : executor_(executor), points_(executor) {
  if (setup.input || !setup.settings.objects_in_use().empty()) {
    read(setup);
  } else if (setup.settings.word("generator") == "file") {
    throw InputError("generator = file needs an input. Give one with --input, or drop it on the window");
  } else {
    point_generator_.seed = setup.seed;
    apply(setup.settings);
    has_heights_ = point_generator_.dimensions == 3 || point_generator_.relief > 0;
    const Double3 corner{0.5, 0.5, point_generator_.dimensions == 3 ? 0.5 : 0};
    const Double3 hills{0, 0, point_generator_.dimensions == 3 ? 0 : point_generator_.relief};
    bounds_ = {point_generator_.centre - corner * point_generator_.size,
               point_generator_.centre + (corner + hills) * point_generator_.size};
  }
  is_planar_ = wants_planar(setup.settings) || (file_ && file_->dimensions == 2);
  // One point, or a size lost in the centre's rounding, still needs a frame.
  if (const double margin = std::max(1.0, 1e-3 * length(bounds_.low)); bounds_.low == bounds_.high)
    bounds_ = {bounds_.low - Double3{margin, margin}, bounds_.high + Double3{margin, margin}};
}

void PointSource::read(const Setup& setup) {
  const PointFile& file = file_.emplace(read_points(executor_, setup));
  try {
    scale_ = coordinate_scale(file, setup.settings);
    const auto is_exact = [](double value) {
      return std::abs(value) <= kLargestCoordinate && as_coordinate(value) == value;
    };
    const auto check_range = [&](Double3 p, const char* kind, Index number) {
      for (int axis = 0; axis < 3; ++axis) {
        if (is_exact(p[axis])) continue;
        throw InputError(
            fmt::format("{} {} has {} = {}. To be handled exactly, a coordinate must be 0 or from {} to {} in size",
                        kind, number, "xyz"[axis], p[axis], kSmallestCoordinate, kLargestCoordinate));
      }
    };
    const Index first = parallel_find(std::ssize(file.points), [&](Index i) {
      const Double3 p = scale_.applied(file.points[i]);
      return !(is_exact(p.x) && is_exact(p.y) && is_exact(p.z));
    });
    if (first < std::ssize(file.points))
      check_range(scale_.applied(file.points[first]), "point", file.input_indices[first] + 1);
    for (Index i = 0; i < std::ssize(file.holes); ++i) check_range(scale_.applied(file.holes[i]), "hole", i + 1);
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{}: {}", setup.input ? setup.input->path.string() : "the objects' files", error.what()));
  }
  const Box extent = bounds_of(file.points);
  bounds_ = {scale_.applied(extent.low), scale_.applied(extent.high)};
  has_heights_ = extent.low.z < extent.high.z;
}

std::vector<Double3> PointSource::scaled(std::vector<Double3> points) const {
  parallel_for(std::ssize(points), [&](Index i) { points[i] = scale_.applied(points[i]); });
  return points;
}

bool PointSource::apply(const Settings& settings) {
  if (file_) return false;
  motion_ = settings.number("motion");
  const PointGenerator before =
      std::exchange(point_generator_, recipe_of(settings, point_generator_.seed, point_generator_.swirl));
  if (before.count == point_generator_.count && before.ring_width == point_generator_.ring_width) return false;
  count_ = 0;
  return true;
}

bool PointSource::advance_motion() {
  if (motion_ == 0) return false;
  point_generator_.swirl += motion_;
  count_ = 0;
  return true;
}

void PointSource::make(const PointEdit& edit) {
  const auto point =
      static_cast<Index>(edit.point < 0 ? static_cast<double>(own_count() - 1) - edit.point : edit.point);
  if (edit.adds != 0) {
    if (count_ == points_.size()) points_.grow_to(count_ + 256);
    executor_.upload(points_.data() + count_++, &edit.to, sizeof(Double3));
  } else if (edit.point < static_cast<double>(own_count()) && point < count_) {
    // Repeats go with it, so that a polygon stays closed.
    const Double3 from = downloaded(executor_, points_.data() + point, 1)[0];
    for_each(executor_, count_, MovePoints{points_.data(), is_planar_, from, edit.to});
  }
}

Cloud PointSource::cloud() {
  if (count_ > 0) return {points_.data(), count_};
  count_ = own_count();
  if (scale_.converts()) {
    points_.assign(scaled(file_->points));
  } else if (file_) {
    points_.assign(file_->points);
  } else {
    points_.reserve_uninitialised(count_);
    for_each(executor_, count_, GeneratePoints{point_generator_, points_.data()});
  }
  for (const PointEdit& edit : edits_) make(edit);
  return {points_.data(), count_};
}

void PointSource::paint(const Stroke& stroke) {
  const auto place = [](Double3 p) { return Double3{as_coordinate(p.x), as_coordinate(p.y), as_coordinate(p.z)}; };
  const Cloud points = cloud();
  Double3 start = place(stroke.points.front());
  if (is_planar_) start.z = 0;
  const FindNearest::Result nearest = reduce(executor_, points.count, FindNearest{{points.points, is_planar_}, start});
  const double reach = stroke.target == "add" ? 0 : stroke.radius;
  const bool adds = nearest.squared_distance > reach * reach;
  const Index point = adds ? points.count : nearest.point;
  PointEdit edit{static_cast<double>(point < own_count() ? point : own_count() - 1 - point), adds ? 1.0 : 0.0,
                 place(stroke.points.back())};
  if (is_planar_) edit.to.z = downloaded(executor_, points.points + nearest.point, 1)[0].z;
  // A drag comes in pieces, and is kept as one edit.
  if (!edits_.empty() && edits_.back().point == edit.point) {
    edits_.back().to = edit.to;
    count_ = 0;
  } else {
    make(edits_.emplace_back(edit));
  }
}

void PointSource::list_state(StateVisitor& visitor) {
  constexpr Index kDoubles = sizeof(PointEdit) / sizeof(double);
  Index edits = std::ssize(edits_);
  visitor.value("swirl", point_generator_.swirl);
  visitor.value("point_edit_count", edits);
  edits_.resize(edits);
  visitor.host_array("point_edits", reinterpret_cast<double*>(edits_.data()), edits * kDoubles);
  if (visitor.overwrites()) count_ = 0;
}

Constraints PointSource::constraints() const {
  if (file_) return {file_->segments, file_->polygons, scaled(file_->holes)};
  Constraints coasts;
  for (int i = 0; i < point_generator_.count && point_generator_.generator == Generator::Islands; ++i) {
    const int island = point_generator_.island_of(i);
    coasts.segments.push_back(
        {i, i + 1 == point_generator_.first_of(island + 1) ? point_generator_.first_of(island) : i + 1});
    coasts.polygons.push_back(island);
  }
  return coasts;
}

}  // namespace dynascope::geometry
