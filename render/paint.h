// What a layer draws from, and how its values become colours.
#pragma once

#include "render/frame.h"

#include <optional>

#include <array>
#include "render/camera.h"
#include "sim/scene/ranges.h"

namespace dynascope {

// Shortcuts for slow renderers. The defaults take none.
struct RenderQuality {
  float coarseness = 1;    // multiplies the length of rays' steps
  int volume_divisor = 1;  // volumes are marched at this fraction of the size
  int segment_stride = 1;  // about this many segments of a tube or line are drawn as one
  Index new_triangles = std::numeric_limits<Index>::max();  // of meshes; any more wait for the next picture
};

struct Legend {
  std::string title;
  std::string unit;
  int colour_map;
  glm::vec2 range;  // of the logarithms, if it is logarithmic
  bool is_logarithmic = false;

  // At a fraction of its length.
  [[nodiscard]] double value_at(float place) const;
  bool operator==(const Legend&) const = default;
};

// A visible layer, joined to its data in a frame.
struct DrawableLayer {
  const Layer* layer;
  const Quantity* source;
  const FrameField* field = nullptr;
  const FrameField* colour_field = nullptr;
  const FrameField* mask = nullptr;
  const FrameNetwork* network = nullptr;
  const FrameSurface* surface = nullptr;
  const FrameAttribute* attribute = nullptr;
  std::span<const PlacedMesh> meshes;
  bool is_clipped = false;
  std::optional<Legend> legend;  // none for a plain colour

  [[nodiscard]] const Settings& settings() const { return layer->settings; }
  // The source field's range: the legend's if that shows the source, and otherwise automatic.
  [[nodiscard]] glm::vec2 source_range() const;
  [[nodiscard]] float iso_level() const;
  // Sets the uniform `name`, a Paint (see common.glsl), and is_clipped.
  void set_paint(const Program& program, const std::string& name) const;
};

// Leaves out layers whose data the frame lacks.
std::vector<DrawableLayer> drawables(const Frame& frame, const View& view);

// Each is a normal, which points to what is left out, and an offset. Those that are off are zero.
std::array<glm::vec4, kClipPlanes> clip_planes(const Settings& view, const DomainTransform& transform);
bool has_clip_planes(const Settings& view);

// Sets the uniforms cut_normal, which points to what is left out or is zero, and cut_point.
void set_cut(const Program& program, const Settings& layer, const DomainTransform& transform);

// Sets the uniform `name`, a Grid (see common.glsl).
void set_grid(const Program& program, const std::string& name, const GridShape& grid, const DomainTransform& transform);

}  // namespace dynascope
