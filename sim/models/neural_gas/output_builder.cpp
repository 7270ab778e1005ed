#include "sim/models/neural_gas/output_builder.h"

#include "sim/models/neural_gas/trajectory.h"

namespace dynascope::neural_gas {

const std::vector<Output>& outputs() {
  using enum Quantity::Kind;
  const Quantity colour{"input_colour", "The input's colour", "", Colour};
  const Quantity height{"height", "Height"};
  // In the order of WriteUnits::Column.
  const std::vector<Quantity> of_units = {colour,
                                          height,
                                          {"component", "Cluster"},
                                          {"spacing", "Mean edge", "", Magnitude, true},
                                          {"nx", "Normal along x", "", Signed},
                                          {"ny", "Normal along y", "", Signed},
                                          {"nz", "Normal along z", "", Signed}};
  static const std::vector<Output> all = {
      {Output::Type::Surface, {"network", "Network"}, of_units},
      {Output::Type::Surface, {"trajectory", "Sensor's path"}, Trajectory::attributes()},
      {.type = Output::Type::Surface,
       .quantity = {"cloud", "Cloud"},
       .attributes = {colour, height},
       .is_written = false},
      {.type = Output::Type::Surface, .quantity = {"earlier", "Last frame's units"}, .is_written = false}};
  return all;
}

OutputBuilder::OutputBuilder(Executor& executor, Gas& gas, const Source& source)
    : executor_(executor),
      gas_(gas),
      source_(source),
      collector_(executor),
      forest_(executor),
      mesher_(executor),
      living_(executor),
      numbers_(executor),
      clusters_(executor),
      cluster_numbers_(executor),
      edges_(executor),
      appearances_(executor),
      normals_(executor),
      colours_(executor),
      unit_columns_(executor),
      cloud_columns_(executor),
      unit_points_(executor),
      cloud_points_(executor) {}

const Root* OutputBuilder::find_clusters() {
  const int slots = gas_.slots();
  const Root* roots = forest_.build(slots, LinkGraph{gas_.net().links});
  // The same array first holds each root's lowest slot.
  int* by_root = cluster_numbers_.resize(slots);
  executor_.fill(by_root, 0x7F, slots * sizeof(int));
  for_each(executor_, slots, FindLowestSlots{roots, by_root});
  collector_.collect(slots, EmitClusters{gas_.net().units, roots, by_root}, clusters_);
  for_each(executor_, clusters_.count, NumberSlots{clusters_.data(), by_root});
  return roots;
}

void OutputBuilder::transfer_appearance() {
  const int slots = gas_.slots();
  executor_.fill(appearances_.resize(slots), 0, slots * sizeof(Appearance));
  for_each(executor_, source_.cloud().count,
           SumAppearance{gas_.nearest(), source_.cloud().points, appearances_.data()});
  for_each(executor_, slots,
           AverageAppearance{gas_.net().links, appearances_.data(), colours_.resize(slots), normals_.resize(slots)});
}

const SurfaceView& OutputBuilder::network(const Settings& settings) {
  if (cache_.network) return *cache_.network;
  const NetworkArrays net = gas_.net();
  const int slots = gas_.slots();
  collector_.collect(slots, EmitAlive{net.units}, living_);
  const Index count = living_.count;
  for_each(executor_, count, NumberSlots{living_.data(), numbers_.resize(slots)});
  collector_.collect(slots, EmitEdges{net.links, numbers_.data()}, edges_);
  const Root* roots = find_clusters();

  const Scan::Frame* frame = source_.read_frame();
  const bool has_colours = frame != nullptr && frame->has_colours;
  const bool has_normals = frame != nullptr && frame->has_normals;
  const bool has_surface = settings.flag("surface");
  if (has_colours || has_normals) transfer_appearance();
  const Float3* normals = has_normals ? normals_.data() : nullptr;
  if (has_surface) mesher_.build(net, slots, numbers_.data(), normals, settings.integer("hole_size"));
  for_each(executor_, count,
           WriteUnits{net, living_.data(), count, source_.to_world(), roots, cluster_numbers_.data(),
                      has_colours ? colours_.data() : nullptr, normals, has_surface ? mesher_.rings() : nullptr,
                      unit_points_.resize(count), unit_columns_.resize(count * WriteUnits::Columns)});

  std::vector<const void*> columns = columns_of(unit_columns_.data(), WriteUnits::Columns, count);
  if (!has_colours) columns[WriteUnits::Colour] = nullptr;
  if (source_.is_flat()) columns[WriteUnits::Height] = nullptr;
  if (!has_normals && !has_surface) std::fill_n(&columns[WriteUnits::NormalX], 3, nullptr);
  return cache_.network.emplace(SurfaceView{count, edges_.count, has_surface ? mesher_.triangles().count : 0,
                                            unit_points_.data(), edges_.data(), mesher_.triangles().data(), columns});
}

SurfaceView OutputBuilder::cloud() {
  const CloudView cloud = source_.cloud();
  const Index stride = (cloud.count - 1) / kMaxDrawnPoints + 1;
  const Index count = cloud.count / stride;
  for_each(executor_, count,
           WriteCloud{cloud.points, stride, count, source_.to_world(), cloud_points_.resize(count),
                      cloud_columns_.resize(2 * count)});
  std::vector<const void*> columns = columns_of(cloud_columns_.data(), 2, count);
  if (source_.read_frame() == nullptr || !source_.read_frame()->has_colours) columns[0] = nullptr;
  if (source_.is_flat()) columns[1] = nullptr;
  return {.point_count = count, .points = cloud_points_.data(), .attributes = columns};
}

const Topology& OutputBuilder::topology(const Settings& settings) {
  if (cache_.topology) return *cache_.topology;
  const SurfaceView& view = network(settings);
  return cache_.topology.emplace(view.triangle_count > 0 ? mesher_.topology(static_cast<int>(view.point_count))
                                                         : Topology{});
}

double OutputBuilder::quantisation_error() {
  if (cache_.error) return *cache_.error;
  Index count = source_.cloud().count;
  double root_sum = std::sqrt(gas_.squared_error(source_.cloud(), count));
  if (const Scan::Frame* frame = source_.read_frame(); frame != nullptr && !frame->outliers.empty()) {
    const Buffer<Double3> outliers(executor_, frame->outliers);
    const Buffer<double> distances(executor_, outliers.size());
    for_each(executor_, outliers.size(),
             MeasureFarPoints{gas_.nearest(), gas_.net().units, outliers.data(), distances.data()});
    for (const double distance : distances.to_host()) root_sum = std::hypot(root_sum, distance);
    count += outliers.size();
  }
  return cache_.error.emplace(source_.to_world().scale * root_sum / std::sqrt(static_cast<double>(count)));
}

}  // namespace dynascope::neural_gas
