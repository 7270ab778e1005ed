// The layers of triangles, lines, points and particles, of which there may be tens of millions.
//
// Most are then smaller than a pixel, and a compute shader draws those far faster than a rasteriser: one pass finds the
// nearest depth in each pixel, and a second colours it. The first also lists the large ones, which are rasterised.
#pragma once

#include <map>

#include "render/paint.h"

namespace dynascope {

// A layer's surface, or one of its meshes.
struct ShapeSet {
  const DrawableLayer* layer;
  Index count;
  GLuint points;
  GLuint corners;                      // or the particles
  std::optional<glm::mat4> placement;  // of a mesh
};

// Of the layers that show surfaces.
std::vector<ShapeSet> shape_sets(const std::vector<DrawableLayer>& layers);

class SurfaceLayers {
 public:
  // Into the bound framebuffer.
  void draw_large(const std::vector<ShapeSet>& sets, const DomainTransform& transform, glm::ivec2 size);
  // After that, into the bound surface images.
  void draw_small(const std::vector<ShapeSet>& sets, const DomainTransform& transform) const;
  // After shading: blends the see-through layers into the picture, wherever they are in front of the depths.
  void draw_transparent(const std::vector<ShapeSet>& sets, const DomainTransform& transform, GLuint picture) const;

 private:
  enum class Pass : std::uint8_t { Splat, Raster, Transparent };
  // These are made when first needed, since most scenes have no such layer.
  const Program& program_for(const ShapeSet& set, Pass pass) const;
  // Rasterises the shapes that a first pass lists: the large ones, or of a veil all that may show.
  void draw_listed(const ShapeSet& set, const DomainTransform& transform, const Program& raster) const;
  struct Resources {
    GlObject no_attributes;
    GlObject large;
    GlObject nearest;
    glm::ivec2 size{};
  };

  mutable std::map<std::pair<std::string, std::string>, Program> programs_;  // by definitions and library
  std::optional<Resources> resources_;
};

}  // namespace dynascope
