// Draws a frame's layers into one picture.
//
// Every opaque layer writes colour, normal and depth to shared surface buffers, so any of them combine with correct
// depth. Occlusion, lighting and volumes follow in compute shaders. The first sample of a picture has its edges
// smoothed by a filter; each further one is shifted within the pixel and averaged in.
#pragma once

#include "render/field_layers.h"
#include "render/mesh_layers.h"
#include "render/solid_layers.h"
#include "render/surface_layers.h"

namespace dynascope {

// A part of a picture, from its bottom left corner.
struct Tile {
  Tile(glm::ivec2 pixels) : whole(pixels), size(pixels) {}  // NOLINT(google-explicit-constructor): all of a picture
  // How far from a tile's edges its pixels differ from the whole picture's.
  [[nodiscard]] int margin() const { return 4 + static_cast<int>(0.045 * whole.y); }

  glm::ivec2 whole;
  glm::ivec2 size;
  glm::ivec2 origin{};
  bool is_transparent = false;
  int strip = 0;  // rows at the foot of the whole that stay empty. The camera frames the rest, which is the stage
};

class Renderer {
 public:
  Renderer();

  // Sample 0 starts a picture. For later ones, the other arguments must be the same.
  void draw(const Frame& frame, const View& view, const Tile& tile, int sample, RenderQuality quality = {});
  // Stretches the picture over a framebuffer.
  void present(GLuint framebuffer, glm::ivec2 size) const;

  // Of the last picture. A place is in fractions of its stage from the top left, and has no depth where nothing is
  // solid.
  [[nodiscard]] std::optional<float> depth_at(glm::vec2 place) const;
  // False while RenderQuality::new_triangles has left some out.
  [[nodiscard]] bool is_complete() const { return meshes_.is_complete(); }
  [[nodiscard]] const std::vector<Legend>& legends() const { return legends_; }
  [[nodiscard]] const std::vector<std::string>& captions() const { return captions_; }

 private:
  void resize(glm::ivec2 size, int volume_divisor);
  void describe(const std::vector<DrawableLayer>& layers);
  void set_camera(const Frame& frame, const View& view, const Tile& tile, int sample);
  // Returns the sets of shapes, of which it has drawn the large ones.
  std::vector<ShapeSet> draw_solids(const std::vector<DrawableLayer>& layers, const View& view,
                                    const DomainTransform& transform, int height);
  void shade(const View& view, bool has_volume, glm::vec4 background);
  void resolve(int sample, glm::vec4 background);

  MeshLayers meshes_;
  SolidLayers solids_;
  SurfaceLayers surfaces_;
  FieldLayers fields_;
  Program occlusion_;
  Program shade_;
  Program resolve_;
  GlObject colour_maps_;
  GlObject camera_;

  glm::ivec2 size_{};
  int strip_ = 0;
  glm::ivec2 volume_size_{};
  GlObject albedo_, normal_, depth_, depth_test_, surface_buffers_;
  GlObject occluded_, volume_, shaded_, picture_, picture_buffer_;

  std::vector<Legend> legends_;
  std::vector<std::string> captions_;
};

}  // namespace dynascope
