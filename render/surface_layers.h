// The layers of triangles, lines, points and particles, of which there may be tens of millions.
//
// Most are then smaller than a pixel, and a compute shader draws those far faster than a rasteriser: one pass finds the
// nearest depth in each pixel, and a second colours it. The first also lists the large ones, which are rasterised.
#pragma once

#include <map>

#include "render/paint.h"

namespace dynascope {

class SurfaceLayers {
 public:
  // Into the bound framebuffer.
  void draw_large(const std::vector<DrawableLayer>& layers, const DomainTransform& transform, glm::ivec2 size);
  // After that, into the bound surface images.
  void draw_small(const std::vector<DrawableLayer>& layers, const DomainTransform& transform) const;
  // After shading: blends the see-through layers into the picture, wherever they are in front of the depths.
  void draw_transparent(const std::vector<DrawableLayer>& layers, const DomainTransform& transform,
                        GLuint picture) const;

 private:
  enum class Pass : std::uint8_t { Splat, Raster, Transparent };
  // These are made when first needed, since most scenes have no such layer.
  const Program& program_for(const DrawableLayer& layer, Pass pass) const;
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
