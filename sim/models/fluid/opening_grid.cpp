#include "sim/models/fluid/opening_grid.h"

#include <fmt/format.h>

#include "sim/models/fluid/chambers.h"

namespace dynascope::fluid {

OpeningGrid::OpeningGrid(const OpeningPlan& plan, const Domain& domain, Lattice& lattice, bool walls_move)
    : chambers_(plan.places.size()), obstacle_(plan.obstacle) {
  if (plan.places.empty()) return;
  for (const OpeningPlace& place : plan.places) rasters_.emplace_back(place, domain).turn_round();
  const std::vector<double> behind = lay(lattice);
  for (OpeningRaster& raster : rasters_) raster.turn_round();
  const std::vector<double> ahead = lay(lattice);
  // One with fluid on both sides keeps its own.
  for (std::size_t i = 0; i < rasters_.size(); ++i) {
    if (behind[i] > 2 * ahead[i]) rasters_[i].turn_round();
  }
  const std::vector<double> areas = lay(lattice);
  const std::vector<Int3> links = lattice.openings().links();
  Voxels voxels = lattice.walls().voxels();
  std::vector<std::uint32_t> words = downloaded(lattice.executor(), voxels.words, cell_count(voxels.cells));
  voxels.words = words.data();
  std::vector<std::vector<Int3>> cells;
  for (std::size_t i = 0; i < rasters_.size(); ++i) {
    const OpeningPlace& place = plan.places[i];
    if (!place.is_mouth && areas[i] > 0) rasters_[i].keep_wet(voxels);
    cells.push_back(cells_before(i, links, lattice.cells()));
    if (!obstacle_.empty() || (areas[i] >= 1 && rasters_[i].area() > 0)) continue;
    const bool is_small = place.patch.diameter() < 3 * domain.spacing && place.face < 0;
    obstacle_ =
        object_error(
            place.object.name,
            fmt::format("no fluid meets it at {}. {}", format_place(place.patch),
                        is_small ? "It is under 3 cells across, so raise the resolution"
                        : place.is_mouth
                            ? "Check that no wall covers it, and that the domain holds it"
                            : "It must lie within a cell of a surface that the fluid wets: check its `unit` and `at`"))
            .what();
  }
  if (obstacle_.empty() && !walls_move && !words.empty()) chambers_ = chambers_of(domain.grid, voxels, cells);
}

std::vector<double> OpeningGrid::lay(Lattice& lattice) {
  std::vector<OpeningPoint> points;
  frames_.clear();
  for (const OpeningRaster& raster : rasters_) {
    const auto opening = static_cast<int>(frames_.size());
    frames_.emplace_back(raster.frame()).first = static_cast<int>(points.size());
    for (const float inset : raster.insets()) points.push_back({opening, inset});
    while (points.size() % OpeningPoints::kPadding != 0) points.push_back({opening, -1});
  }
  points_ = std::ssize(points);
  lattice.set_openings(frames_, points);
  std::vector<double> areas;
  for (const OpeningSums& sums : lattice.measure_openings()) areas.push_back(sums.area.value());
  return areas;
}

std::vector<Int3> OpeningGrid::cells_before(std::size_t opening, const std::vector<Int3>& links, Int3 cells) const {
  const OpeningFrame& frame = frames_[opening];
  std::vector<Int3> found;
  for (int i = frame.first; i < frame.first + frame.width * frame.height; ++i) {
    const Float3 place = frame.position(i) + frame.inward * 1.5F + Float3{0.5F, 0.5F, 0.5F};
    if (!(links[i] == Int3{}) && contains(cells, place.as<int>())) found.push_back(place.as<int>());
  }
  return found;
}

}  // namespace dynascope::fluid
