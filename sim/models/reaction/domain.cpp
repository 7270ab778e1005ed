#include "sim/models/reaction/domain.h"

#include <fmt/format.h>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/models/reaction/reaction.h"

namespace dynascope::reaction {
namespace {

// A face cannot wrap round alone. What a species says of either overrides the common boundary on both.
std::array<Boundary, 2> edges_along(const Settings& settings, const std::string& species, int axis) {
  const std::array keys = {species + "." + kFaceKeys[2 * axis], species + "." + kFaceKeys[2 * axis + 1]};
  const auto count = [&](const char* kind) {
    return std::ranges::count(keys, kind, [&](const std::string& key) { return settings.word(key); });
  };
  if (count("periodic") == 1 && count("common") == 0) {
    throw InputError(
        fmt::format("{} = {} and {} = {}, but a face is periodic only together with its opposite. Change one", keys[0],
                    settings.word(keys[0]), keys[1], settings.word(keys[1])));
  }
  if (count("periodic") > 0 || (count("common") == 2 && settings.word("boundary") == "periodic"))
    return {Boundary::Periodic, Boundary::Periodic};
  const auto edge = [&](const std::string& key) {
    return settings.word(settings.word(key) == "common" ? "boundary" : key) == "fixed" ? Boundary::FixedFace
                                                                                       : Boundary::NoFlux;
  };
  return {edge(keys[0]), edge(keys[1])};
}

}  // namespace

Domain::Domain(const Settings& settings, const std::vector<std::string>& species)
    : history(settings.word("history") == "full" ? HistoryKind::Full : HistoryKind::Fast) {
  grid.precision = settings.word("precision") == "fp64" ? Precision::Double : Precision::Single;
  Layout& layout = grid.layout;
  layout.dimensions = settings.integer("dimensions");
  for (int axis = 0; axis < dimensions(); ++axis) size[axis] = settings.vector("size")[axis];
  shape.spacing = std::max({size.x, size.y, size.z}) / settings.integer("resolution");
  for (int axis = 0; axis < dimensions(); ++axis) {
    layout.cells[axis] = std::max(1, static_cast<int>(std::lround(size[axis] / shape.spacing)));
    size[axis] = layout.cells[axis] * shape.spacing;
    bool on_nodes = settings.word("points") == "nodes" && layout.cells[axis] > 1;
    for (std::size_t s = 0; s < species.size(); ++s) {
      const std::array<Boundary, 2> boundaries = edges_along(settings, species[s], axis);
      std::ranges::copy(boundaries, &layout.boundaries[s][2 * axis]);
      on_nodes = on_nodes && std::ranges::count(boundaries, Boundary::FixedFace) == 2;
    }
    shape.origin[axis] = on_nodes ? shape.spacing : shape.spacing / 2;
    if (!on_nodes) continue;
    --layout.cells[axis];
    for (std::size_t s = 0; s < species.size(); ++s)
      std::fill_n(&layout.boundaries[s][2 * axis], 2, Boundary::FixedNode);
  }
  shape.points = layout.cells;
  for (const std::string& name : species) {
    const double own = settings.number(name + ".order");
    orders.push_back(own > 0 ? own : settings.number("order"));
    if (const double least = settings.schema()["order"].low; orders.back() < least) {
      throw InputError(fmt::format("{}.order = {} is below the least order, {}. Raise it, or set 0 for the common one",
                                   name, own, least));
    }
  }
}

std::string Domain::place_of(Int3 cell) const {
  std::vector<std::string> parts(dimensions());
  for (int axis = 0; axis < dimensions(); ++axis)
    parts[axis] = format_number(shape.origin[axis] + cell[axis] * shape.spacing);
  return dimensions() == 1 ? "x = " + parts[0] : fmt::format("({})", fmt::join(parts, ", "));
}

BoundaryValues boundary_values(const Settings& settings, const std::vector<std::string>& species) {
  BoundaryValues values{};
  for (std::size_t s = 0; s < species.size(); ++s) {
    for (std::size_t face = 0; face < kFaceKeys.size(); ++face) {
      const std::string key = species[s] + "." + kFaceKeys[face];
      values[s][face] = settings.number(settings.word(key) == "common" ? "boundary_value" : key + "_value");
    }
  }
  return values;
}

}  // namespace dynascope::reaction
