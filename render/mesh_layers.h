// The layers of meshes. Each mesh goes to OpenGL once, in its own frame, so moving it costs nothing.
//
// One of few triangles is rasterised, with smooth shading. One of many is left to SurfaceLayers, which is far faster.
#pragma once

#include <map>

#include "render/surface_layers.h"

namespace dynascope {

class MeshLayers {
 public:
  MeshLayers();

  // Sends about this many more triangles of the meshes that are new.
  void prepare(const std::vector<DrawableLayer>& layers, Index budget);
  [[nodiscard]] bool is_complete() const { return is_complete_; }
  // Those of few triangles, into the bound surface buffers. It adds the others to `sets`.
  void draw(const std::vector<DrawableLayer>& layers, const DomainTransform& transform,
            std::vector<ShapeSet>& sets) const;

 private:
  struct Sent {
    GlObject vertices;   // from the mesh's first one
    GlObject triangles;  // none if each has its own three vertices
    Index vertex_count = 0;
    Index triangle_count = 0;
  };

  // These return what they have taken of the budget.
  static Index send_smooth(const Mesh& mesh, Sent& sent);
  static Index send_more(const Mesh& mesh, Sent& sent, Index budget);

  Program program_;
  GlObject no_attributes_;
  std::map<std::shared_ptr<const Mesh>, Sent> sent_;
  bool is_complete_ = true;
};

}  // namespace dynascope
