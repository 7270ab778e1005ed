#include "sim/models/fluid/pore_space.h"
#include "sim/models/fluid/domain.h"

#include <fmt/format.h>

#include <deque>
#include <set>

#include "kernels/core/error.h"
#include "kernels/core/random.h"
#include "kernels/fluid/pore_lattice.h"
#include "sim/base/text.h"
#include "sim/formats/volume/volume_reader.h"

namespace dynascope::fluid {
namespace {

// A bit for each.
enum Mark : std::uint8_t { Pore = 1, FromInlet = 2, FromOutlet = 4 };
using Marks = std::vector<std::uint8_t>;

// Overlapping balls at random, wrapping round the faces, until the pores have shrunk to the porosity.
Marks grains(const Settings& settings, std::uint64_t seed, Int3 cells) {
  const double radius = std::max(settings.number("grains.diameter") * cells.x / 2, 1.0);
  Marks marks(cell_count(cells), Pore);
  auto pores = static_cast<double>(marks.size());
  const double wanted = settings.number("grains.porosity") * pores;
  for (std::uint32_t grain = 0; pores > wanted; ++grain) {
    const RandomWords words = draw(seed, Stream::PorousGrain, 0, grain);
    const Double3 centre = Double3{words.uniform(0), words.uniform(1), words.uniform(2)} * cells.x;
    const double own = radius * (0.75 + 0.5 * words.uniform(3));
    const int reach = static_cast<int>(own) + 1;
    const Int3 box{2 * reach + 1, 2 * reach + 1, 2 * reach + 1};
    for (Index i = 0; i < cell_count(box); ++i) {
      Int3 p = centre.as<int>() + cell_at(box, i) - Int3{reach, reach, reach};
      if (length(p.as<double>() + Double3{0.5, 0.5, 0.5} - centre) > own) continue;
      for (int axis = 0; axis < 3; ++axis) p[axis] = (p[axis] % cells.x + cells.x) % cells.x;
      pores -= std::exchange(marks[cell_index(cells, p)], 0);
    }
  }
  return marks;
}

std::string pore_phase(const Settings& settings) {
  const double threshold = settings.number("threshold");
  const int label = settings.integer("pore_label");
  if (threshold == 0) return fmt::format("voxels of value {} (pore_label)", label);
  return fmt::format("voxels {} {} (threshold, pore_label)", label == 0 ? "below" : "at or above", threshold);
}

Marks segmented(const Volume& volume, const Settings& settings) {
  constexpr std::size_t kMaxLabels = 16;
  const double threshold = settings.number("threshold");
  const int label = settings.integer("pore_label");
  if (threshold != 0 && label != 0 && label != 1) {
    throw InputError(fmt::format(
        "pore_label = {} names no voxel: with a threshold, those below it have the label 0 and the rest 1", label));
  }
  Marks marks(cell_count(volume.cells));
  std::set<double> seen;
  Statistics all;
  double last = kUndefined;
  for (Index i = 0; i < std::ssize(marks); ++i) {
    const double value = volume[i];
    if (!std::isfinite(value)) throw InputError(fmt::format("its voxel {} is not a number", i));
    marks[i] = (threshold == 0 ? value : (value >= threshold ? 1 : 0)) == label ? Pore : 0;
    all.merge({value, 0, 1, static_cast<float>(value), static_cast<float>(value)});
    if (std::exchange(last, value) != value && seen.size() <= kMaxLabels) seen.insert(value);
  }
  if (threshold == 0 && label == 0 && seen.size() > kMaxLabels) {
    throw InputError(fmt::format(
        "it is not segmented: it has grey levels from {} to {}, with a mean of {}. Set threshold to the level that "
        "parts pore from solid, or to 0.5 if only 0 is pore",
        all.low, all.high, format_number(all.mean())));
  }
  if (std::ranges::count(marks, Pore) == 0) {
    throw InputError(
        fmt::format("it has no {}, so none is pore. Its values run from {} to {}: set pore_label or threshold",
                    pore_phase(settings), all.low, all.high));
  }
  return marks;
}

// Null if neither the settings nor the scan give one.
std::optional<double> voxel_size(const Volume& volume, const Settings& settings) {
  if (const double given = settings.number("voxel_size"); given > 0) return std::max(given, 1e-12);
  try {
    const std::optional<Double3> metres = volume.spacing();
    const Double3 steps = metres.value_or(Double3{volume.steps[0].size, volume.steps[1].size, volume.steps[2].size});
    for (int axis = 1; axis < 3; ++axis) {
      if (volume.cells[axis] == 1 || steps[axis] == steps.x || std::abs(steps[axis] / steps.x - 1) < 1e-3) continue;
      throw InputError(fmt::format("its voxels measure {} x {} x {}{}, and the lattice needs cubes",
                                   format_number(steps.x), format_number(steps.y), format_number(steps.z),
                                   metres ? " m" : ""));
    }
    if (volume.is_sheared) throw InputError("its axes are not at right angles, and the lattice needs cubes");
    return metres ? std::optional(metres->x) : std::nullopt;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}. Set voxel_size to take its voxels for cubes of that size", error.what()));
  }
}

Marks read_scan(const Input& input, const Settings& settings, PoreSpace& space) {
  const Volume volume =
      parse_volume(*input.bytes, input.path,
                   {settings.integer("channel"), settings.integer("frame"), settings.word("scan_axes") == "world"});
  try {
    const std::optional<double> size = voxel_size(volume, settings);
    space.cells = volume.cells;
    space.has_size = size.has_value();
    space.spacing = size.value_or(1);
    space.pore_phase = pore_phase(settings);
    if (!size) {
      space.warnings.emplace_back(
          "The scan gives no spacing in a known unit, so there is only permeability_voxels. Set voxel_size for the "
          "permeability, the velocity and the pressure.");
    }
    return segmented(volume, settings);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", input.path.string(), error.what()));
  }
}

// Calls work(index) for each voxel that shares a face with this one, or work(-1) for a side wall.
template <class Work>
void for_each_neighbour(const PoreSpace& space, Index i, Work work) {
  const Int3 p = cell_at(space.cells, i);
  for (int side = 0; side < (space.cells.z == 1 ? 4 : 6); ++side) {
    const Int3 q = p + unit_step(side / 2) * (side % 2 == 0 ? -1 : 1);
    if (q.x < 0 || q.x == space.cells.x) continue;
    work(space.has_walls && !contains(space.cells, q) ? -1 : cell_index(space.cells, wrapped(q, space.cells)));
  }
}

void flood(const PoreSpace& space, int x, Mark mark, Marks& marks) {
  std::deque<Index> waiting;
  const auto reach = [&](Index i) {
    if (i < 0 || (marks[i] & (Pore | mark)) != Pore) return;
    marks[i] |= mark;
    waiting.push_back(i);
  };
  for (Index i = x; i < std::ssize(marks); i += space.cells.x) reach(i);
  for (; !waiting.empty(); waiting.pop_front()) for_each_neighbour(space, waiting.front(), reach);
}

void number_through_pores(Marks& marks, PoreSpace& space) {
  const Index pores = std::ranges::count(marks, Pore);
  if (pores > PoreLattice::kMaxPores) {
    throw TooLargeError(fmt::format("the sample has {} pore voxels, past the limit of {}. Crop it, or check pore_label",
                                    pores, PoreLattice::kMaxPores));
  }
  space.porosity = static_cast<double>(pores) / static_cast<double>(marks.size());
  flood(space, 0, FromInlet, marks);
  flood(space, space.cells.x - 1, FromOutlet, marks);
  space.numbers.assign(marks.size(), PoreNumbers::kSolid);
  Index surface = 0;
  for (Index i = 0; i < std::ssize(marks); ++i) {
    if (marks[i] != (Pore | FromInlet | FromOutlet)) continue;
    space.numbers[i] = static_cast<int>(space.open_cells++);
    for_each_neighbour(space, i, [&](Index other) { surface += other < 0 || marks[other] == 0 ? 1 : 0; });
  }
  if (space.open_cells == 0) {
    space.warnings.emplace_back("There is no path through the sample along x, so its permeability is 0.");
  } else if (surface == 0) {
    throw InputError(
        "every voxel is pore and the sides are periodic, so nothing resists the flow. Check pore_label and threshold");
  }
  space.hydraulic_radius = surface > 0 ? static_cast<double>(space.open_cells) / static_cast<double>(surface) : 1;
}

}  // namespace

PoreSpace pore_space_of(const Setup& setup) {
  const Settings& settings = setup.settings;
  const int side = resolution_of(settings);
  PoreSpace space{{side, side, side}, settings.number("grains.sample") / side, settings.word("sides") == "walls"};
  Marks marks = setup.input ? read_scan(*setup.input, settings, space) : grains(settings, setup.seed, space.cells);
  number_through_pores(marks, space);
  return space;
}

}  // namespace dynascope::fluid
