#include "sim/models/reaction/mask.h"

#include <fmt/format.h>

#include "kernels/core/error.h"
#include "sim/base/mesh_cells.h"
#include "sim/formats/image/picture_files.h"
#include "sim/formats/mesh/mesh_reader.h"

namespace dynascope::reaction {
namespace {

using IsInside = std::function<bool(Int3)>;

// Cells per unit of the shape.
double fitted_scale(Double3 shape, const Domain& domain, double margin) {
  double scale = std::numeric_limits<double>::infinity();
  for (int axis = 0; axis < domain.dimensions(); ++axis) {
    if (shape[axis] > 0) scale = std::min(scale, std::max(domain.shape.points[axis] - margin, 1.0) / shape[axis]);
  }
  return std::isfinite(scale) ? scale : 1;
}

Double3 middle_of(const Domain& domain) { return (domain.shape.points - Int3{1, 1, 1}).as<double>() * 0.5; }

std::vector<double> cells_where(const Domain& domain, const IsInside& holds) {
  std::vector<double> mask(domain.grid.count());
  for (Index i = 0; i < std::ssize(mask); ++i) mask[i] = holds(cell_at(domain.shape.points, i)) ? 1 : 0;
  return mask;
}

std::vector<double> inside_picture(const Input& input, const Domain& domain) {
  const Picture picture = parse_png(*input.bytes, input.path);
  const auto grey = [&](int x, int y) {
    const std::uint8_t* pixel = &picture.rgb[3 * (Index{y} * picture.width + x)];
    return 3 * pixel[0] + 6 * pixel[1] + pixel[2];
  };
  int darkest = grey(0, 0);
  int lightest = darkest;
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) {
      darkest = std::min(darkest, grey(x, y));
      lightest = std::max(lightest, grey(x, y));
    }
  }
  const auto is_light = [&](int x, int y) { return 2 * grey(x, y) > darkest + lightest; };
  int light_rim = 0;
  for (int x = 0; x < picture.width; ++x)
    light_rim += (is_light(x, 0) ? 1 : 0) + (is_light(x, picture.height - 1) ? 1 : 0);
  for (int y = 0; y < picture.height; ++y)
    light_rim += (is_light(0, y) ? 1 : 0) + (is_light(picture.width - 1, y) ? 1 : 0);
  const bool outside_is_light = light_rim > picture.width + picture.height;

  const double scale = fitted_scale(Int3{picture.width, picture.height, 0}.as<double>(), domain, 0);
  return cells_where(domain, [&](Int3 cell) {
    const Double3 p = (cell.as<double>() - middle_of(domain)) * (1 / scale);
    const double x = std::floor(picture.width / 2.0 + p.x);
    const double y = std::floor(picture.height / 2.0 - p.y);
    return x >= 0 && y >= 0 && x < picture.width && y < picture.height &&
           is_light(static_cast<int>(x), static_cast<int>(y)) != outside_is_light;
  });
}

std::vector<double> inside_mesh(const Input& input, const Domain& domain) {
  constexpr int kMaxCells = MeshCells::kMaxCells;
  const Mesh mesh = parse_mesh(*input.bytes, input.path);
  const Box box = mesh.bounds();
  // A margin keeps the shape from meeting itself across a periodic face.
  const double scale = fitted_scale(box.size(), domain, 2);
  if (const Double3 across = box.size() * scale; std::max({across.x, across.y, across.z}) > kMaxCells) {
    throw InputError(fmt::format("{}: the mesh would be more than the limit of {} cells across. Lower the resolution",
                                 input.path.string(), kMaxCells));
  }
  // The voxeliser's grid is kept small, however large the domain is.
  const Int3 cells = lower_corner(domain.shape.points, Int3{kMaxCells, kMaxCells, kMaxCells});
  const Int3 corner = ((domain.shape.points - cells).as<double>() * 0.5).as<int>();
  const MeshCells is_3d(shape_of(mesh, box.centre(), scale), cells, middle_of(domain) - corner.as<double>());
  return cells_where(domain, [&](Int3 cell) { return is_3d.voxels().encloses(cell - corner); });
}

}  // namespace

std::vector<double> read_mask(const Input& input, const Domain& domain, bool keeps_inside) {
  const bool is_picture = extension_of(input.path) == ".png";
  std::vector<double> mask = is_picture ? inside_picture(input, domain) : inside_mesh(input, domain);
  const auto inside = std::ranges::count(mask, 1);
  if (inside == 0) {
    throw InputError(fmt::format("{}: {}, or raise the resolution", input.path.string(),
                                 is_picture
                                     ? "no cell lies in the picture's shape. Draw one that contrasts with the rim"
                                     : "the mesh encloses no cell. Close any holes in it, try dimensions = 3"));
  }
  if (keeps_inside) return mask;
  if (inside == std::ssize(mask))
    throw InputError(input.path.string() + ": no cell lies outside the shape. Set mask_keeps = inside");
  for (double& kept : mask) kept = 1 - kept;
  return mask;
}

}  // namespace dynascope::reaction
