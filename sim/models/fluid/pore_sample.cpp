#include "sim/models/fluid/pore_sample.h"

#include <fmt/format.h>

#include <set>

#include "kernels/core/error.h"
#include "kernels/core/random.h"
#include "kernels/fluid/pore_lattice.h"
#include "sim/base/text.h"
#include "sim/formats/volume/volume_reader.h"
#include "sim/models/fluid/domain.h"

namespace dynascope::fluid {
namespace {

using Marks = std::vector<std::uint8_t>;

// Overlapping balls at random, wrapping round the faces, until the pores have shrunk to the porosity.
Marks grains(const Settings& settings, std::uint64_t seed, Int3 cells) {
  const double radius = std::max(settings.number("grains.diameter") * cells.x / 2, 1.0);
  Marks marks(cell_count(cells), 1);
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

bool is_pore_at(double level, double threshold, int label) {
  return (threshold == 0 ? level : (level >= threshold ? 1 : 0)) == label;
}

Volume volume_of(const Input& scan, const Settings& settings) {
  return parse_volume(*scan.bytes, scan.path,
                      {settings.integer("channel"), settings.integer("frame"), settings.word("scan_axes") == "world"});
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
  for (Index i = 0, past = 0; i < std::ssize(marks); i = past) {
    const double value = volume[i];
    if (!std::isfinite(value)) throw InputError(fmt::format("its voxel {} is not a number", i));
    past = volume.past_run(i);
    std::fill(marks.begin() + i, marks.begin() + past, is_pore_at(value, threshold, label) ? 1 : 0);
    all.merge(
        {value * static_cast<double>(past - i), 0, past - i, static_cast<float>(value), static_cast<float>(value)});
    if (seen.size() <= kMaxLabels) seen.insert(value);
  }
  if (threshold == 0 && label == 0 && seen.size() > kMaxLabels) {
    throw InputError(fmt::format(
        "it is not segmented: it has grey levels from {} to {}, with a mean of {}. Set threshold to the level that "
        "parts pore from solid, or to 0.5 if only 0 is pore",
        all.low, all.high, format_number(all.mean())));
  }
  if (std::ranges::count(marks, 1) == 0) {
    throw InputError(
        fmt::format("it has no {}, so none is pore. Its values run from {} to {}: set pore_label or threshold",
                    pore_phase(settings), all.low, all.high));
  }
  return marks;
}

// A voxel's sides, which are in metres if the sample is left with a size.
Double3 voxel_sides(const Volume& volume, const Settings& settings, PoreSample& sample) {
  if (const double given = settings.number("voxel_size"); given > 0) return Double3{1, 1, 1} * std::max(given, 1e-12);
  try {
    if (volume.is_sheared) throw InputError("its axes are not at right angles");
    const std::optional<Double3> metres = volume.spacing();
    sample.has_size = metres.has_value();
    return metres.value_or(Double3{volume.steps[0].size, volume.steps[1].size, volume.steps[2].size});
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}. Set voxel_size to take its voxels for cubes of that size", error.what()));
  }
}

// Each cube takes the voxel that its centre lies in.
void cut_into_cubes(PoreSample& sample, Double3 sides) {
  constexpr double kMaxCubes = 2e9;
  constexpr double kMaxStretch = 25;
  const Int3 given = sample.cells;
  double side = sides.x;
  for (int axis = 1; axis < 3; ++axis) side = given[axis] > 1 && sides[axis] < 0.999 * side ? sides[axis] : side;
  if (sample.has_size) sample.spacing = side;
  Double3 wanted;
  for (int axis = 0; axis < 3; ++axis) {
    const double stretch = sides[axis] / side;
    wanted[axis] = given[axis] > 1 && stretch > 1.001 ? std::round(given[axis] * stretch) : given[axis];
  }
  if (wanted == given.as<double>()) return;
  const std::string measures = fmt::format("voxels measure {} x {} x {}{}", format_number(sides.x),
                                           format_number(sides.y), format_number(sides.z), sample.has_size ? " m" : "");
  if (!(wanted.x * wanted.y * wanted.z <= kMaxCubes))
    throw InputError(fmt::format("its {}, which makes over {} cubes. Crop it, or check its spacing", measures,
                                 format_number(kMaxCubes)));
  if (std::max({wanted.x / given.x, wanted.y / given.y, wanted.z / given.z}) > kMaxStretch)
    throw InputError(fmt::format("its {}, so one side is over {} times another. Correct its spacing, or set voxel_size",
                                 measures, kMaxStretch));
  sample.cells = wanted.as<int>();
  Marks cubes;
  cubes.reserve(cell_count(sample.cells));
  const auto source = [&](int at, int axis) { return static_cast<int>((at + 0.5) * given[axis] / wanted[axis]); };
  for (int row = 0; row < sample.cells.y * sample.cells.z; ++row) {
    const Index first = cell_index(given, {0, source(row % sample.cells.y, 1), source(row / sample.cells.y, 2)});
    for (int x = 0; x < sample.cells.x; ++x) cubes.push_back(sample.is_pore[first + source(x, 0)]);
  }
  sample.is_pore = std::move(cubes);
  sample.warnings.push_back(fmt::format("The scan's {}, so they are cut into cubes of the shortest side.", measures));
}

void read_scan(const Input& input, const Settings& settings, PoreSample& sample) {
  const Volume volume = volume_of(input, settings);
  try {
    const Double3 sides = voxel_sides(volume, settings, sample);
    sample.cells = volume.cells;
    sample.spacing = 1;
    sample.pore_phase = pore_phase(settings);
    if (!sample.has_size) {
      sample.warnings.emplace_back(
          "The scan gives no spacing in a known unit, so there is only permeability_voxels. Set voxel_size for the "
          "permeability, the velocity and the pressure.");
    }
    sample.is_pore = segmented(volume, settings);
    cut_into_cubes(sample, sides);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", input.path.string(), error.what()));
  }
}

}  // namespace

ScanSlice pore_slice(const Input& scan, const Settings& settings) {
  const Volume volume = volume_of(scan, settings);
  const double threshold = settings.number("threshold");
  const int label = settings.integer("pore_label");
  ScanSlice slice{.cells = volume.cells, .facts = {{"Blue", "the pores"}}};
  const Index first = cell_index(volume.cells, {0, 0, volume.cells.z / 2});
  for (Index i = first; i < first + Index{volume.cells.x} * volume.cells.y; ++i) {
    slice.levels.push_back(static_cast<float>(volume[i]));
    slice.is_picked.push_back(is_pore_at(volume[i], threshold, label));
  }
  if (settings.number("voxel_size") > 0) return slice;
  const std::optional<Double3> spacing = volume.spacing();
  slice.facts.emplace_back("Voxel size in the file", spacing ? format_number(spacing->x) + " m" : "not given");
  return slice;
}

PoreSample pore_sample_of(const Setup& setup) {
  const Settings& settings = setup.settings;
  const int side = resolution_of(settings);
  PoreSample sample{{side, side, side}, settings.number("grains.sample") / side, settings.word("sides") == "walls"};
  if (setup.input) {
    read_scan(*setup.input, settings, sample);
  } else {
    sample.is_pore = grains(settings, setup.seed, sample.cells);
  }
  sample.pores = std::ranges::count(sample.is_pore, 1);
  if (sample.pores > PoreLattice::kMaxPores) {
    throw TooLargeError(fmt::format("the sample has {} pore voxels, past the limit of {}. Crop it, or check pore_label",
                                    sample.pores, PoreLattice::kMaxPores));
  }
  return sample;
}

}  // namespace dynascope::fluid
