// The network and the cloud as outputs, and what is measured on them.
#pragma once

#include "kernels/neural_gas/gas.h"
#include "kernels/neural_gas/mesher.h"
#include "sim/models/neural_gas/source.h"

namespace dynascope::neural_gas {

const std::vector<Output>& outputs();

class OutputBuilder {
 public:
  static constexpr Index kMaxDrawnPoints = 4'000'000;
  // Each counts two frames of OpenGL's buffers.
  static constexpr double kBytesPerDrawnPoint = sizeof(Double3) + 8 + 2 * 16;
  static constexpr double kBytesPerUnit =
      Mesher::kBytesPerUnit + SpanningForest::kBytesPerVertex + sizeof(Appearance) + 130 + 2 * 80;

  OutputBuilder(Executor& executor, Gas& gas, const Source& source);

  // Call when the network or the cloud has changed.
  void invalidate() { cache_ = {}; }

  const SurfaceView& network(const Settings& settings);
  SurfaceView cloud();

  // These two are of the last network().
  [[nodiscard]] Index clusters() const { return clusters_.count; }
  [[nodiscard]] Index patches() const { return mesher_.patches(); }
  const Topology& topology(const Settings& settings);
  // In the file's units, over every point.
  double quantisation_error();

 private:
  struct Cache {
    std::optional<SurfaceView> network;
    std::optional<Topology> topology;
    std::optional<double> error;
  };

  const Root* find_clusters();
  void transfer_appearance();

  Executor& executor_;
  Gas& gas_;
  const Source& source_;
  Cache cache_;
  Collector collector_;
  SpanningForest forest_;
  Mesher mesher_;
  Collection<int> living_, numbers_, clusters_, cluster_numbers_;
  Collection<Segment> edges_;
  Collection<Appearance> appearances_;
  Collection<Float3> normals_;
  Collection<float> colours_, unit_columns_, cloud_columns_;
  Collection<Double3> unit_points_, cloud_points_;
};

}  // namespace dynascope::neural_gas
