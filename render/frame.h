// One state of a run, in OpenGL's memory: as much of it as some layers need.
#pragma once

#include "render/shared_resource.h"

#include <map>
#include <memory>
#include <string>

#include "sim/analysis/probe_sampler.h"
#include "sim/engine/run.h"

namespace dynascope {

struct FrameField {
  GridShape grid;
  Statistics statistics;
  const SharedResource* texture;
  // Of a space-time picture.
  int rows = 0;
  double interval = 0;
};

// A line is short enough to be drawn from the host.
struct FrameCurve {
  GridShape grid;
  Statistics statistics;
  std::vector<double> values;
};

struct FrameAttribute {
  Statistics statistics;
  const SharedResource* buffer;
  const Quantity* quantity;
};

struct FrameNetwork {
  Double3 origin;
  Index segments;
  const SharedResource* balls;
  const SharedResource* parents;
  const SharedResource* ends;
  std::map<std::string, FrameAttribute> attributes;
};

// What one layer draws of a surface: its points, or its lines or triangles with their corners.
struct FrameSurface {
  Index count;
  const SharedResource* points;   // in stage coordinates
  const SharedResource* corners;  // or the particles
  std::optional<FrameAttribute> attribute;
  const SharedResource* bounds = nullptr;
};

struct FrameLabels {
  GridShape grid;
  const SharedResource* excess;  // positive within a feature
  const SharedResource* colours;
};

struct Frame {
  const SimulationType* type = nullptr;
  Index serial = 0;  // differs between any two frames
  Box bounds;
  Clock clock;
  std::map<std::string, FrameField> scalars;  // of a vector field, its length
  std::map<std::string, FrameField> vectors;  // with the length as a fourth channel
  std::map<std::string, FrameNetwork> networks;
  std::map<std::string, std::vector<PlacedMesh>> meshes;
  std::map<std::string, FrameSurface> surfaces;  // by surface_key
  std::map<std::string, FrameCurve> curves;
  std::vector<ParameterAxis> axes;
  std::map<std::string, Pose> motions;  // as Simulation has them
  int coloured_layers = 0;              // those that have a legend, or will once they have data
  // By the probe's name.
  std::map<std::string, FrameLabels> features;
  std::map<std::string, Double3> followed;
  std::vector<double> metrics;  // fill() leaves them empty, since a window has them already
};

std::string surface_key(const Layer& layer);
// With statistics that cover both, so that automatic ranges and levels are the same for each.
Frame on_common_scales(Frame frame, const Frame& other);

// The GL resources of a frame. The GL thread maps them, the solver's thread fills them, and the GL thread unmaps them.
class FrameSet {
 public:
  explicit FrameSet(const DisplayPath& path);
  ~FrameSet();
  FrameSet(const FrameSet&) = delete;
  FrameSet& operator=(const FrameSet&) = delete;

  // The objects that later frames leave out.
  void hide(const std::vector<std::string>& objects) { hidden_ = objects; }
  void map();
  void fill(Run& run, const std::vector<Layer>& layers, ProbeSampler* sampler = nullptr);
  // Returns false if the frame is incomplete because resources had to grow. The next cycle will succeed.
  bool unmap();
  // All three, until the frame is complete, for a thread that runs both the solver and OpenGL.
  const Frame& capture(Run& run, const std::vector<Layer>& layers, ProbeSampler* sampler = nullptr,
                       bool with_metrics = true);

  [[nodiscard]] const Frame& frame() const { return frame_; }

 private:
  SharedResource& slot(const std::string& key);
  const SharedResource* add_bytes(Executor& executor, const std::string& key, const void* data, std::size_t bytes);
  // Of a surface's lines or triangles.
  const SharedResource* add_corners(Run& run, const std::string& name, const char* kind, const void* corners,
                                    Index count, std::size_t size);
  void add_mesh(Run& run, const std::string& name);
  void add_field(Run& run, const std::string& name, bool as_vector);
  void add_probes(Run& run, ProbeSampler& sampler);
  void add_curve(Run& run, const std::string& name);
  void add_space_time(Run& run, const std::string& name);
  void add_network(Run& run, const Output& output, const Quantity* attribute);
  void add_surface(Run& run, const Output& output, const Layer& layer);
  FrameAttribute add_attribute(Executor& executor, const Output& output, const Quantity& attribute,
                               const std::vector<const void*>& all, Index count);

  std::unique_ptr<Executor> mapping_;  // a stream to map and unmap on; null without interop
  std::map<std::string, std::unique_ptr<SharedResource>> slots_;
  std::map<std::string, std::unique_ptr<SharedResource>> unused_;
  std::vector<SharedResource*> mapped_;
  int longest_side_ = 0;  // of a texture
  std::vector<std::string> hidden_;
  Frame frame_;
  bool complete_ = false;
};

}  // namespace dynascope
