// The layers that are ray-cast through a field: slices, reliefs, isosurfaces and volumes.
#pragma once

#include "render/paint.h"

#include <map>

namespace dynascope {

class FieldLayers {
 public:
  // Volumes are marched together, so that they blend in the right order; a shader has textures for this many.
  static constexpr std::size_t kMaxVolumes = 4;

  FieldLayers();

  void prepare(const std::vector<DrawableLayer>& layers, Index frame_serial, const RenderQuality& quality);
  // Adds to the bound surface images. `coarseness` multiplies the length of a ray's steps.
  void draw_surfaces(const std::vector<DrawableLayer>& layers, const DomainTransform& transform, glm::ivec2 size,
                     float coarseness);
  // The same, after those, for the features that a frame has.
  void draw_features(const Frame& frame, bool is_clipped, glm::ivec2 size);
  // Writes the light and opacity in front of the surfaces to image unit 3. Returns false if there is no volume.
  bool draw_volumes(const std::vector<DrawableLayer>& layers, const DomainTransform& transform, glm::ivec2 size,
                    float coarseness);

 private:
  // The least and greatest value in each brick of cells, which lets rays skip empty space.
  struct Bricks {
    GlObject columns;
    glm::ivec3 column_count{};
    GlObject texture;
    glm::ivec3 count{};
    Index frame_serial = 0;
  };

  const Program& program(const std::string& name, const std::string& definitions);
  void find_bricks(const std::string& key, Int3 points, GLuint field, Index frame_serial, bool skips_nothing);
  void set_curve(const Program& program, int volume, const OpacityCurve& curve) const;
  void bind_field(const DrawableLayer& layer, int first_unit) const;
  static void place_slice(const Program& program, const DrawableLayer& layer, const DomainTransform& transform);

  std::map<std::string, Program> programs_;  // by name and definitions; each is built when first needed
  GlObject curves_;
  std::map<std::string, Bricks> bricks_of_;
};

}  // namespace dynascope
