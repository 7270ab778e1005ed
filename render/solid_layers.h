// The layers that are rasterised as capsules: tubes, streamlines, arrows and the domain's outline.
#pragma once

#include "render/paint.h"

#include <map>

namespace dynascope {

class SolidLayers {
 public:
  SolidLayers();

  // Does the work that is the same for every sample of one picture.
  void prepare(const std::vector<DrawableLayer>& layers, const DomainTransform& transform, int segment_stride);
  // Draws into the bound surface buffers.
  void draw(const std::vector<DrawableLayer>& layers) const;
  void draw_outline(glm::vec3 colour, float pixels) const;

 private:
  struct Geometry {
    GlObject buffer;
    Index count = 0;
    Index capacity = 0;
  };

  static void reserve_capsules(Geometry& geometry, Index count);
  void build_tubes(Geometry& geometry, const DrawableLayer& layer, const DomainTransform& transform,
                   int segment_stride) const;
  void trace_streamlines(Geometry& geometry, const DrawableLayer& layer, const DomainTransform& transform,
                         int segment_stride) const;
  void build_arrows(Geometry& geometry, const DrawableLayer& layer, const DomainTransform& transform);
  void build_outline(const DomainTransform& transform);

  Program capsules_;
  Program tubes_;
  Program streamlines_;
  std::optional<Program> arrows_;
  GlObject no_attributes_;
  GlObject counter_;
  std::map<std::string, Geometry> geometry_;  // by the layer's name and type
  Geometry outline_;
};

}  // namespace dynascope
