#include "sim/script/array_inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernels/core/error.h"
#include "sim/base/binary.h"

namespace dynascope {
namespace {

Backend backend_for(std::initializer_list<const ArrayView*> arrays) {
  const auto is_on_gpu = [](const ArrayView* array) { return array->device.backend == Backend::Cuda; };
  return std::ranges::any_of(arrays, is_on_gpu) ? Backend::Cuda : Backend::Cpu;
}

template <class T>
void append_numbers(std::string& bytes, Executor& executor, const Buffer<T>& numbers) {
  const std::size_t start = bytes.size();
  bytes.resize(start + numbers.bytes());
  executor.download(&bytes[start], numbers.data(), numbers.bytes());
}

std::string ply_of(Executor& executor, const Buffer<double>& points, const std::vector<int>& corners) {
  std::string bytes = fmt::format(
      "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty double x\nproperty double y\n"
      "property double z\nelement face {}\nproperty list uchar int vertex_indices\nend_header\n",
      points.size() / 3, corners.size() / 3);
  append_numbers(bytes, executor, points);
  for (std::size_t i = 0; i < corners.size(); i += 3)
    (bytes += '\3') += bytes_of(std::array{corners[i], corners[i + 1], corners[i + 2]});
  return bytes;
}

}  // namespace

Input points_input(const ArrayView& points) {
  Executor executor(points.device.backend);
  const Buffer<double> coordinates = gathered_points(executor, points, "points", {2, 3});
  if (points.shape[1] == 3) return input_in_memory("points.ply", ply_of(executor, coordinates, {}));
  // A PLY file cannot say that there are no heights.
  const std::vector<double> plan = coordinates.to_host();
  std::string table = "x,y\n";
  for (std::size_t i = 0; i < plan.size(); i += 3)
    fmt::format_to(std::back_inserter(table), "{},{}\n", plan[i], plan[i + 1]);
  return input_in_memory("points.csv", std::move(table));
}

Input frames_input(const std::vector<ArrayView>& clouds) {
  if (clouds.size() < 2) throw InputError(fmt::format("at least 2 frames are expected, not {}", clouds.size()));
  std::vector<Input> files;
  std::vector<ArchivedFile> frames;
  for (const ArrayView& cloud : clouds) {
    const Input& file = files.emplace_back(points_input(cloud));
    frames.push_back({fmt::format("frame-{}{}", frames.size(), extension_of(file.path)), *file.bytes});
  }
  return input_in_memory(std::string("clouds") + kFramesExtension, pack_frames(frames));
}

Input mesh_input(const ArrayView& points, const ArrayView& triangles) {
  Executor executor(backend_for({&points, &triangles}));
  const Buffer<double> coordinates = gathered_points(executor, points, "points", {3});
  const std::vector<int> corners = gathered_indices(executor, triangles, "triangles", 3, points.shape[0]).to_host();
  if (corners.empty()) throw InputError("triangles has no rows, where at least one is expected");
  return input_in_memory("mesh.ply", ply_of(executor, coordinates, corners));
}

Input volume_input(const ArrayView& voxels, std::optional<Double3> spacing) {
  constexpr std::array kIntegers = {"int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"};
  if (voxels.shape.size() < 2 || voxels.shape.size() > 3 || voxels.size() == 0) {
    throw InputError(fmt::format("voxels has the shape {}, where the axes z, y, x or y, x are expected",
                                 format_shape(voxels.shape)));
  }
  const bool is_plain = voxels.type < NumberType::Float32 && voxels.strides.empty() && voxels.device == Device{};
  std::string bytes =
      fmt::format("NRRD0004\ntype: {}\ndimension: 3\nsizes: {} {} {}\nencoding: raw\nendian: little\n",
                  is_plain ? kIntegers.at(static_cast<std::size_t>(voxels.type)) : "float", voxels.shape.back(),
                  voxels.shape[voxels.shape.size() - 2], voxels.shape.size() == 3 ? voxels.shape[0] : 1);
  if (spacing) {
    const auto [x, y, z] = *spacing;
    if (!(x > 0 && y > 0 && z > 0 && std::isfinite(x + y + z)))
      throw InputError("a voxel's size is expected to be above 0, in metres");
    bytes += fmt::format("spacings: {} {} {}\nunits: \"m\" \"m\" \"m\"\n", x, y, z);
  }
  bytes += '\n';
  if (is_plain) {
    bytes.append(static_cast<const char*>(voxels.data), voxels.size() * number_bytes(voxels.type));
  } else {
    Executor executor(voxels.device.backend);
    append_numbers(bytes, executor, gathered<float>(executor, voxels, "voxels"));
  }
  return input_in_memory("voxels.nrrd", std::move(bytes));
}

Input network_input(const ArrayView& points, const ArrayView& segments, const ArrayView& radii,
                    const std::vector<std::pair<Index, double>>& pressures) {
  Executor executor(backend_for({&points, &segments, &radii}));
  const std::vector<double> places = gathered_points(executor, points, "points", {2, 3}).to_host();
  const Index count = points.shape[0];
  const std::vector<int> ends = gathered_indices(executor, segments, "segments", 2, count).to_host();
  if (radii.shape != std::vector{segments.shape[0]}) {
    throw InputError(fmt::format("radii has the shape {}, where ({},) is expected: one for each segment",
                                 format_shape(radii.shape), segments.shape[0]));
  }
  std::vector<std::string> given(count);
  for (const auto& [point, pressure] : pressures) {
    if (point < 0 || point >= count || !std::isfinite(pressure)) {
      throw InputError(fmt::format("pressures has {}: {}, where a point from 0 to {} and a finite number are expected",
                                   point, pressure, count - 1));
    }
    given[point] = fmt::format(",{}", pressure);
  }
  std::string tables = pressures.empty() ? "id,x,y,z\n" : "id,x,y,z,boundary_pressure\n";
  for (Index i = 0; i < count; ++i) {
    fmt::format_to(std::back_inserter(tables), "{},{},{},{}{}\n", i, places[3 * i], places[3 * i + 1],
                   places[3 * i + 2], given[i].empty() && !pressures.empty() ? "," : given[i]);
  }
  tables += "\nfrom,to,radius\n";
  for (std::size_t i = 0; const double radius : gathered<double>(executor, radii, "radii", {1e-3, 1e6}).to_host()) {
    fmt::format_to(std::back_inserter(tables), "{},{},{}\n", ends[i], ends[i + 1], radius);
    i += 2;
  }
  return input_in_memory("vessels.csv", std::move(tables));
}

}  // namespace dynascope
