// From an array's stored axes to x, y and z.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/volume/volume_formats.h"

namespace dynascope {
namespace {

using Kind = StoredAxis::Kind;

struct SpaceAxis : StoredAxis {
  Index stride = 0;  // in values
};

using SpaceAxes = std::array<SpaceAxis, 3>;

// From 0.
Index chosen_index(int wanted, double count, const char* key) {
  if (wanted > count) throw InputError(fmt::format("{} = {}, but it has only {}", key, wanted, count));
  if (wanted == 0 && count > 1) {
    throw InputError(
        fmt::format("it has {0} {1}s, and a scan has one number a voxel. Set {1} to one of 1 to {0}", count, key));
  }
  return std::max(wanted - 1, 0);
}

double cosine(Double3 a, Double3 b) { return dot(a, b) / (length(a) * length(b)); }

bool has_direction(const SpaceAxis& axis) { return std::isnormal(length(axis.direction)); }

// Gives x, y and z each the stored axis that lies nearest to it. A lone slice stays in the x-y plane.
void turn_to_nearest_axes(SpaceAxes& axes) {
  const int count = axes[2].size == 1 ? 2 : 3;
  if (!std::all_of(axes.begin(), axes.begin() + count, has_direction)) return;
  std::array<int, 3> order = {0, 1, 2};
  std::array<int, 3> best = order;
  double best_fit = 0;
  do {
    double fit = 0;
    for (int i = 0; i < count; ++i) fit += std::abs(axes[i].direction[order[i]]) / length(axes[i].direction);
    if (fit <= best_fit + 1e-9) continue;
    best_fit = fit;
    best = order;
  } while (std::ranges::next_permutation(order).found);
  for (int i = 0; i < count; ++i) {
    if (axes[i].direction[best[i]] < 0) axes[i].step.size = -axes[i].step.size;
  }
  const SpaceAxes stored = axes;
  for (int i = 0; i < count; ++i)
    axes[std::count_if(best.begin(), best.begin() + count, [&](int other) { return other < best[i]; })] = stored[i];
}

bool is_sheared(const SpaceAxes& axes) {
  for (int i = 0; i < 3; ++i) {
    const SpaceAxis& a = axes[i];
    const SpaceAxis& b = axes[(i + 1) % 3];
    if (a.size > 1 && b.size > 1 && std::abs(cosine(a.direction, b.direction)) > 1e-2) return true;
  }
  return false;
}

std::string gathered(const StoredVolume& stored, const SpaceAxes& axes, Int3 cells, Index first) {
  const std::size_t size = stored.type.bytes;
  std::string bytes(cell_count(cells) * size, '\0');
  char* to = bytes.data();
  for (Index z = 0; z < cells.z; ++z) {
    for (Index y = 0; y < cells.y; ++y) {
      const Index row = first + y * axes[1].stride + z * axes[2].stride;
      for (Index x = 0; x < cells.x; ++x, to += size)
        std::memcpy(to, &stored.bytes[(row + x * axes[0].stride) * size], size);
    }
  }
  return bytes;
}

}  // namespace

std::string StoredVolume::sizes() const {
  std::string text;
  for (const StoredAxis& axis : axes) {
    if (axis.kind == Kind::Space || axis.size != 1) text += fmt::format("{}{}", text.empty() ? "" : " x ", axis.size);
  }
  return text;
}

std::size_t StoredVolume::checked_count() const {
  if (const auto dimensions = std::ranges::count(axes, Kind::Space, &StoredAxis::kind);
      dimensions != 2 && dimensions != 3)
    throw InputError(fmt::format("it has {} dimensions of space, and a scan has 3, or 2 for a slice", dimensions));
  double count = 1;
  for (const StoredAxis& axis : axes) {
    if (!(axis.size >= 1) || axis.size != std::floor(axis.size))
      throw InputError(fmt::format("its size of {} voxels cannot be right", sizes()));
    if (axis.size > kLongestVolumeSide)
      throw InputError(
          fmt::format("its size of {} voxels is past the limit of {} a side", sizes(), kLongestVolumeSide));
    count *= axis.size;
  }
  if (count * static_cast<double>(type.bytes) > kMaxVolumeBytes)
    throw InputError(
        fmt::format("its size of {} voxels is past the limit of {}", sizes(), format_bytes(kMaxVolumeBytes)));
  return static_cast<std::size_t>(count);
}

Volume arranged(StoredVolume stored, const VolumeOptions& options) {
  const auto choose = [&](Kind kind, int wanted, const char* key) {
    double count = 1;
    for (const StoredAxis& axis : stored.axes) count *= axis.kind == kind ? axis.size : 1;
    return chosen_index(wanted, count, key);
  };
  Index channel = choose(Kind::Channel, options.channel, "channel");
  Index frame = choose(Kind::Frame, options.frame, "frame");

  SpaceAxes axes;
  Index first = 0;
  Index values = 1;
  for (int found = 0; const StoredAxis& axis : stored.axes) {
    const auto size = static_cast<Index>(axis.size);
    if (axis.kind == Kind::Space) {
      axes.at(found++) = {axis, values};
    } else {
      Index& index = axis.kind == Kind::Channel ? channel : frame;
      first += index % size * values;
      index /= size;
    }
    values *= size;
  }
  if (options.follows_directions) turn_to_nearest_axes(axes);

  Volume volume{.is_sheared = is_sheared(axes), .type = stored.type};
  bool is_in_order = true;
  Index voxels = 1;
  for (int i = 0; i < 3; ++i) {
    SpaceAxis& axis = axes[i];
    volume.cells[i] = static_cast<int>(axis.size);
    volume.steps[i] = {std::abs(axis.step.size), axis.step.unit};
    if (options.follows_directions && std::signbit(axis.step.size)) {
      first += (volume.cells[i] - 1) * axis.stride;
      axis.stride = -axis.stride;
    }
    is_in_order &= volume.cells[i] == 1 || axis.stride == voxels;
    voxels *= volume.cells[i];
  }
  volume.bytes =
      is_in_order && voxels == values ? std::move(stored.bytes) : gathered(stored, axes, volume.cells, first);
  return volume;
}

}  // namespace dynascope
