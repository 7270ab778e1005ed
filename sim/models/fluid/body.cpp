#include "sim/models/fluid/body.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include "kernels/core/error.h"
#include "sim/base/mesh_cells.h"
#include "sim/base/parallel.h"
#include "sim/models/fluid/mesh_measures.h"
#include "sim/models/fluid/roles.h"

namespace dynascope::fluid {
namespace {

// A fitted body takes at most these fractions of the tunnel's sides and of its cross-section.
constexpr Double3 kFittedSides{0.36, 0.6, 0.5};
constexpr double kFittedBlockage = 0.06;
// The separate pieces of the stock body's mesh that have loads of their own.
constexpr int kMaxParts = 15;
constexpr int kMaxCellsAcross = 20000;
constexpr double kRadians = std::numbers::pi / 180;

Double3 direction(const std::string& name) { return unit_step(name[1] - 'x').as<double>() * (name[0] == '-' ? -1 : 1); }

double largest(Double3 v) { return std::max({v.x, v.y, v.z}); }

std::string format_size(Double3 size) { return fmt::format("{:.4g} x {:.4g} x {:.4g} m", size.x, size.y, size.z); }

// To the tunnel's axes. In 2D y is up, so a vehicle is seen from its side.
Matrix<double> to_tunnel_axes(const Settings& settings, const Object& wall, bool is_2d_vehicle) {
  const Double3 downstream = direction(settings.word(wall.key("forward"))) * -1;
  Double3 up = direction(settings.word(wall.key("up")));
  if (dot(up, downstream) != 0) up = downstream.z == 0 ? Double3{0, 0, 1} : Double3{1, 0, 0};
  if (is_2d_vehicle && up.z == 1) up = cross(downstream, up);
  return {downstream, cross(up, downstream), up};
}

double length_of(Double3 size) { return size.x > 1e-6 * largest(size) ? size.x : largest(size); }

// -1 if none.
int spanned_axis(const Settings& settings, const Object& object, const Domain& domain) {
  if (domain.is_2d() || object.role->name != "wall" || settings.word(object.key("spans")) == "none") return -1;
  return settings.word(object.key("spans"))[0] - 'x';
}

}  // namespace

void turn_and_scale(Mesh& mesh, const Settings& settings, const Object& wall) {
  const Matrix<double> to_tunnel = to_tunnel_axes(settings, wall, false);
  mesh.move_vertices([&](Double3 p) { return to_tunnel * p; });
  if (const double wanted = settings.number(wall.key("length")); wanted > 0) {
    const double scale = std::max(wanted, 1e-9) / length_of(mesh.bounds().size()) * settings.number(wall.key("scale"));
    mesh.move_vertices([&](Double3 p) { return p * scale; });
  }
}

Body::Body(Mesh mesh, const Settings& settings, const Domain& domain, const MeshSource& source)
    : object_(*settings.schema().find_object(kStockBody)),
      is_from_file_(source.is_file),
      domain_(domain),
      spin_axis_(domain.is_2d() ? 2 : settings.word("body.axis")[0] - 'x'),
      spanned_axis_(spanned_axis(settings, object_, domain)) {
  // A file's own x-y plane is kept.
  const std::array vehicles{"aircraft", "car", "wing"};
  const Matrix<double> to_tunnel = to_tunnel_axes(
      settings, object_,
      domain.is_2d() && !source.is_file && std::ranges::count(vehicles, settings.word("body.shape")) > 0);
  const Double3 centre = mesh.bounds().centre();
  mesh.move_vertices([&](Double3 p) { return to_tunnel * (p - centre); });
  bounds_ = mesh.bounds();

  scale_ = chosen_scale(mesh, settings, source) * settings.number("body.scale");
  Double3 stretch{scale_, scale_, scale_};
  if (spanned_axis_ >= 0 && size()[spanned_axis_] > 0) stretch[spanned_axis_] = span_factor();
  mesh.move_vertices([&](Double3 p) { return Double3{p.x * stretch.x, p.y * stretch.y, p.z * stretch.z}; });
  bounds_ = mesh.bounds();
  if (source.is_file && settings.flag("body.keeps_place")) own_position_ = to_tunnel * centre * scale_;
  check_fit(source.is_file && settings.number("body.length") == 0 && source.metres);
  take(std::make_shared<const Mesh>(std::move(mesh)));
  pivot_ = centroids(*mesh_, std::vector<std::uint8_t>(parts_.size()))[0];
  measure();
  measure_areas();
}

Body::Body(Object object, Mesh mesh, const Settings& settings, const Domain& domain)
    : object_(std::move(object)),
      domain_(domain),
      spin_axis_(settings.word(object_.key("axis"))[0] - 'x'),
      spanned_axis_(spanned_axis(settings, object_, domain)),
      bounds_(mesh.bounds()) {
  if (spanned_axis_ >= 0 && size()[spanned_axis_] > 0) {
    const double factor = span_factor();
    for (Double3& p : mesh.vertices) p[spanned_axis_] = (p[spanned_axis_] - bounds_.centre()[spanned_axis_]) * factor;
    bounds_ = mesh.bounds();
  }
  if (!(largest(size()) <= kMaxCellsAcross * domain.spacing)) {
    throw object_error(object_.name,
                       fmt::format("it measures {}, over {} cells of {:.4g} m. Check its unit and its size",
                                   format_size(size()), kMaxCellsAcross, domain.spacing));
  }
  take(std::make_shared<const Mesh>(std::move(mesh)));
  measure();
}

void Body::take(std::shared_ptr<const Mesh> mesh) {
  // Its integers are exact for triangles of up to some thousands of cells.
  const double longest = 2300 * domain_.spacing;
  mesh_ = std::move(mesh);
  if (largest(size()) > longest)
    mesh_ = std::make_shared<const Mesh>(refined(*mesh_, longest, std::numeric_limits<std::size_t>::max()));
  if (mesh_->triangles.size() != parts_.size())
    parts_ = object_.is_stock ? separate_bodies(*mesh_, kMaxParts) : std::vector<std::uint8_t>(mesh_->triangles.size());
}

void Body::refine(const Domain& domain) {
  domain_ = domain;
  if (largest(size()) > kMaxCellsAcross * domain.spacing) {
    throw object_error(object_.name, fmt::format("it measures {}, over {} of the finest cells. Use fewer levels",
                                                 format_size(size()), kMaxCellsAcross));
  }
  take(mesh_);
  if (domain.is_2d() && frontal_area_ + plan_area_ > 0) measure_areas();
}

// A spanning body extends beyond the domain, so that links through the faces still meet its sides.
double Body::span_factor() const {
  return (1.1 * domain_.size()[spanned_axis_] + 4 * domain_.spacing) / size()[spanned_axis_];
}

double Body::chosen_scale(const Mesh& mesh, const Settings& settings, const MeshSource& source) const {
  if (const double wanted = settings.number("body.length"); wanted > 0) return std::max(wanted, 1e-9) / length();
  if (source.metres) return *source.metres;
  if (source.is_file && settings.flag("body.keeps_place")) return 1;
  const Double3 domain_size = domain_.size();
  const int through = domain_.is_2d() ? 2 : spanned_axis_;
  double scale = through >= 0 ? 2 * kFittedBlockage * domain_size[3 - through] / size()[3 - through]
                              : std::sqrt(kFittedBlockage * domain_size.y * domain_size.z / projected_area(mesh, 0));
  for (int axis = 0; axis < 3; ++axis) {
    if (axis != through) scale = std::min(scale, kFittedSides[axis] * domain_size[axis] / size()[axis]);
  }
  return scale;
}

void Body::check_fit(bool has_unit) const {
  const Double3 domain_size = domain_.size();
  for (int axis = 0; axis < 3; ++axis) {
    const bool passes = axis == spanned_axis_ || axis == domain_.grid.dimensions;
    if (size()[axis] <= (passes ? kMaxCellsAcross * domain_.spacing : domain_size[axis] * (1 + 1e-9))) continue;
    const bool looks_like_mm = (has_unit || own_position_) && scale_ == 1 && size()[axis] > 10 * domain_size[axis];
    throw InputError(fmt::format(
        "the body measures {}, which does not fit the tunnel of {}. {}", format_size(size()), format_size(domain_size),
        looks_like_mm ? "Its file may be in millimetres: set body.unit = mm"
        : has_unit    ? "Check body.unit, or raise size"
                   : "Lower body.length (it is in metres; 0 fits the body), raise size, or turn it by body.forward"));
  }
  for (int axis = 0; own_position_ && axis < domain_.grid.dimensions; ++axis) {
    const double low = (*own_position_)[axis] - size()[axis] / 2 - domain_.origin[axis];
    if (low < domain_size[axis] && low + size()[axis] > 0) continue;
    throw InputError(fmt::format(
        "the body lies outside the tunnel: along {} it reaches from {:.4g} to {:.4g} m, and the tunnel from {:.4g} "
        "to {:.4g} m. Set body.keeps_place = false to put it at body.position",
        "xyz"[axis], low + domain_.origin[axis], low + domain_.origin[axis] + size()[axis], domain_.origin[axis],
        domain_.bounds().high[axis]));
  }
}

void Body::measure_areas() {
  const Double3 domain_size = domain_.size();
  const auto projected = [&](int along) {
    const int through = domain_.is_2d() ? 2 : spanned_axis_;
    return through >= 0 && through != along ? size()[3 - through - along] * domain_size[through]
                                            : projected_area(*mesh_, along);
  };
  frontal_area_ = projected(0);
  plan_area_ = projected(domain_.up());
}

void Body::measure() {
  part_centroids_ = centroids(*mesh_, parts_);
  const std::vector<Double3>& vertices = mesh_->vertices;
  bounding_radius_ = parallel_max(std::ssize(vertices), [&](Index i) { return dynascope::length(vertices[i]); });
  spin_radius_ = parallel_max(std::ssize(vertices), [&](Index i) {
    Double3 arm = vertices[i] - pivot_;
    arm[spin_axis_] = 0;
    return dynascope::length(arm);
  });
}

double Body::length() const { return length_of(size()); }

double Body::fraction_inside() const {
  double fraction = 1;
  for (int axis = 0; own_position_ && axis < domain_.grid.dimensions; ++axis) {
    if (axis == spanned_axis_ || size()[axis] == 0) continue;
    const double low = (*own_position_)[axis] - size()[axis] / 2 - domain_.origin[axis];
    fraction *= (std::min(low + size()[axis], domain_.size()[axis]) - std::max(low, 0.0)) / size()[axis];
  }
  return fraction;
}

double Body::thickness() const {
  const double across = domain_.is_2d() ? size().y : std::min(size().y, size().z);
  return across > 1e-6 * length() ? across : length();
}

bool Body::is_placed_by_domain(const Settings& settings) const {
  if (is_vessel() || !settings.word(object_.key("parent")).empty()) return false;
  return object_.is_stock || spanned_axis_ >= 0 || settings.word(object_.key("placed_by")) == "position";
}

Placement Body::placement(const Settings& settings) const {
  const auto angle = [&](const char* key) { return settings.number(object_.key(key)) * kRadians; };
  Placement frame{{}, {.roll = angle("roll"), .pitch = angle("pitch"), .yaw = angle("yaw")}};
  if (pitches_in_plane(settings, object_)) frame.angles = {.roll = angle("roll"), .yaw = angle("yaw") - angle("pitch")};
  const Box box = mesh_->bounds(frame.pose());
  const Double3 centre = object_.is_stock ? Double3{} : frame.pose().to_world(bounds_.centre());
  const Double3 domain_size = domain_.size();
  const Double3 at = settings.vector(object_.key("at"));
  const bool is_by_at = settings.word(object_.key("placed_by")) == "at";
  for (int axis = 0; axis < 3; ++axis) {
    const double wanted = is_by_at ? at[axis] - domain_.origin[axis]
                                   : settings.vector(object_.key("position"))[axis] * domain_size[axis] - centre[axis];
    const bool fits = box.size()[axis] <= domain_size[axis];
    frame.position[axis] =
        domain_.origin[axis] + (fits ? clamp(wanted, -box.low[axis], domain_size[axis] - box.high[axis])
                                     : domain_size[axis] / 2 - centre[axis]);
    if (is_by_at && !object_.is_stock && axis != spanned_axis_) frame.position[axis] = at[axis];
    if (own_position_ && axis < domain_.grid.dimensions) frame.position[axis] = (*own_position_)[axis];
  }
  return frame;
}

mesh::Shape Body::shape() const {
  mesh::Shape shape = shape_of(*mesh_, {}, 1 / domain_.spacing);
  shape.bodies.assign(parts_.begin(), parts_.end());
  return shape;
}

}  // namespace dynascope::fluid
