// The layers of triangles, lines, points and particles, of which there may be tens of millions.
//
// Most are then smaller than a pixel, and a compute shader draws those far faster than a rasteriser: one pass finds the
// nearest depth in each pixel, and a second colours it. The first also lists the large ones, which are rasterised.
#pragma once

#include "render/paint.h"

namespace dynascope {

class SurfaceLayers {
 public:
  // Into the bound framebuffer.
  void draw_large(const std::vector<Drawable>& layers, const Staging& staging, glm::ivec2 size);
  // After that, into the bound surface images.
  void draw_small(const std::vector<Drawable>& layers, const Staging& staging) const;
  // After shading: blends the see-through layers into the picture, wherever they are in front of the depths.
  void draw_veils(const std::vector<Drawable>& layers, const Staging& staging, GLuint picture) const;

 private:
  // Made when first needed, since most scenes have no such layer.
  struct Programs {
    explicit Programs(const std::string& shapes);

    Program splat;
    Program raster;
  };
  struct Tools {
    Tools();
    [[nodiscard]] const Programs& programs_for(const Drawable& layer) const;

    Programs surfaces;
    Programs particles;
    Program veil;
    GlObject no_attributes;
    GlObject large;
    GlObject nearest;
    glm::ivec2 size{};
  };

  std::optional<Tools> tools_;
};

}  // namespace dynascope
