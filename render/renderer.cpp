#include "render/renderer.h"

#include <fmt/format.h>

#include <algorithm>
#include <glm/common.hpp>

#include "render/colour_map.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

constexpr float kNothing = 1e9F;  // the depth of the background, as in common.glsl

// The std140 block in common.glsl.
struct CameraBlock {
  glm::vec3 eye;
  float sample;
  glm::vec3 right;
  float distance;
  glm::vec4 up;
  glm::vec4 forward;
  glm::vec4 half_domain;
  glm::vec2 slope;
  glm::vec2 pixels;
  glm::vec2 jitter;
  glm::vec2 height;
  std::array<glm::vec4, kClipPlanes> clips;
};

GlObject colour_map_texture() {
  const std::vector<ColourMap>& maps = colour_maps();
  GlObject texture = make_texture(GL_RGBA8, glm::ivec2(ColourMap::kEntries, maps.size()));
  for (int row = 0; row < std::ssize(maps); ++row) {
    glTextureSubImage2D(texture, 0, 0, row, ColourMap::kEntries, 1, GL_RGB, GL_FLOAT, maps[row].colours.data());
  }
  return texture;
}

void bind_image(int unit, GLuint texture, GLenum format) {
  glBindImageTexture(unit, texture, 0, GL_FALSE, 0, GL_READ_WRITE, format);
}

}  // namespace

Renderer::Renderer()
    : occlusion_("occlusion"),
      shade_("shade"),
      resolve_("resolve"),
      colour_maps_(colour_map_texture()),
      camera_(make_buffer(sizeof(CameraBlock))) {}

void Renderer::resize(glm::ivec2 size, int volume_divisor) {
  if (size != size_) {
    size_ = {};
    albedo_ = make_texture(GL_RGBA8, size);
    normal_ = make_texture(GL_RGB10_A2, size);
    depth_ = make_texture(GL_R32F, size);
    depth_test_ = make_texture(GL_DEPTH_COMPONENT32F, size);
    surface_buffers_ = make_framebuffer({albedo_, normal_, depth_}, depth_test_);
    occluded_ = make_texture(GL_R8, size);
    shaded_ = make_texture(GL_RGBA8, size);
    picture_ = make_texture(GL_RGBA16, size);
    picture_buffer_ = make_framebuffer({picture_});
    size_ = size;
  }
  if (const glm::ivec2 wanted = (size + volume_divisor - 1) / volume_divisor; wanted != volume_size_) {
    volume_ = make_texture(GL_RGBA16, wanted);
    volume_size_ = wanted;
  }
}

void Renderer::describe(const std::vector<DrawableLayer>& layers) {
  legends_.clear();
  captions_.clear();
  for (const DrawableLayer& layer : layers) {
    if (layer.legend && std::ranges::count(legends_, *layer.legend) == 0) legends_.push_back(*layer.legend);
    if (layer.layer->type == "isosurface" && layer.source->kind != Quantity::Kind::Category) {
      captions_.push_back(
          fmt::format("{} = {} {}", layer.source->label, format_number(layer.iso_level(), 3), layer.source->unit));
    }
  }
}

void Renderer::set_camera(const Frame& frame, const View& view, const Tile& tile, int sample) {
  const glm::ivec2 strip(0, tile.strip);
  const glm::vec2 stage = tile.whole - strip;
  const Camera camera(view.settings, frame.bounds, stage.x / stage.y);
  // Roberts' R2 sequence covers the pixel evenly for any number of samples.
  const glm::vec2 jitter = glm::fract(0.5F + static_cast<float>(sample) * glm::vec2(0.7548777F, 0.5698403F)) - 0.5F;
  const CameraBlock block{camera.eye,
                          static_cast<float>(sample),
                          camera.right,
                          camera.distance,
                          {camera.up, 0},
                          {camera.forward, 0},
                          {DomainTransform(frame.bounds).size / 2.0F, 0},
                          camera.slope * (glm::vec2(size_) / stage),
                          size_,
                          jitter + glm::vec2(2 * tile.origin + size_ - tile.whole - strip) / 2.0F,
                          {stage.y, 0},
                          clip_planes(view.settings, DomainTransform(frame.bounds))};
  glNamedBufferSubData(camera_, 0, sizeof(block), &block);
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, camera_);
  glBindTextureUnit(0, colour_maps_);
}

std::vector<ShapeSet> Renderer::draw_solids(const std::vector<DrawableLayer>& layers, const View& view,
                                            const DomainTransform& transform, int height) {
  glBindFramebuffer(GL_FRAMEBUFFER, surface_buffers_);
  glViewport(0, 0, size_.x, size_.y);
  for (const GLenum feature : {GL_BLEND, GL_SCISSOR_TEST, GL_CULL_FACE}) glDisable(feature);
  glEnable(GL_DEPTH_TEST);
  const glm::vec4 nothing(kNothing);
  const float furthest = 1;
  glClearBufferfv(GL_COLOR, 2, &nothing.x);
  glClearBufferfv(GL_DEPTH, 0, &furthest);
  std::vector<ShapeSet> sets = shape_sets(layers);
  meshes_.draw(layers, transform, sets);
  solids_.draw(layers);
  surfaces_.draw_large(sets, transform, size_);
  if (view.settings.flag("outline")) {
    const glm::vec3 background = parse_colour(view.settings.word("background"));
    const glm::vec3 contrast = lightness(background) < 0.6F ? glm::vec3(0.8F, 0.87F, 1) : glm::vec3(0);
    solids_.draw_outline(glm::mix(background, contrast, 0.25F), std::max(0.6F, static_cast<float>(height) / 1800));
  }
  glDisable(GL_DEPTH_TEST);
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  return sets;
}

void Renderer::shade(const View& view, bool has_volume, glm::vec4 background) {
  const float occlusion = view.settings.single("occlusion");
  glBindTextureUnit(1, albedo_);
  glBindTextureUnit(2, normal_);
  if (occlusion > 0) {
    bind_image(3, occluded_, GL_R8);
    occlusion_.dispatch(size_);
  }
  glBindTextureUnit(3, occluded_);
  glBindTextureUnit(4, volume_);
  bind_image(3, shaded_, GL_RGBA8);
  shade_.set("occlusion", occlusion);
  shade_.set("has_volume", has_volume ? 1 : 0);
  shade_.set("background", background);
  shade_.dispatch(size_);
}

void Renderer::resolve(int sample, glm::vec4 background) {
  glBindTextureUnit(1, shaded_);
  bind_image(3, picture_, GL_RGBA16);
  resolve_.set("earlier_samples", sample);
  resolve_.set("strip", strip_);
  resolve_.set("background", background);
  resolve_.dispatch(size_);
}

void Renderer::draw(const Frame& frame, const View& view, const Tile& tile, int sample, RenderQuality quality) {
  resize(tile.size, quality.volume_divisor);
  strip_ = tile.strip - tile.origin.y;
  const DomainTransform transform(frame.bounds);
  const std::vector<DrawableLayer> layers = drawables(frame, view);
  set_camera(frame, view, tile, sample);
  if (sample == 0) {
    describe(layers);
    meshes_.prepare(layers, quality.new_triangles);
    solids_.prepare(layers, transform, quality.segment_stride);
    fields_.prepare(layers, frame.serial, quality);
  }
  const std::vector<ShapeSet> sets = draw_solids(layers, view, transform, tile.whole.y);
  bind_image(0, albedo_, GL_RGBA8);
  bind_image(1, normal_, GL_RGB10_A2);
  bind_image(2, depth_, GL_R32F);
  surfaces_.draw_small(sets, transform);
  fields_.draw_surfaces(layers, transform, size_, quality.coarseness);
  fields_.draw_features(frame, has_clip_planes(view.settings), size_);
  glBindTextureUnit(15, depth_);
  bind_image(3, volume_, GL_RGBA16);
  const glm::vec4 background =
      tile.is_transparent ? glm::vec4(0) : glm::vec4(parse_colour(view.settings.word("background")), 1);
  shade(view, fields_.draw_volumes(layers, transform, volume_size_, quality.coarseness), background);
  surfaces_.draw_transparent(sets, transform, shaded_);
  resolve(sample, background);

  // CUDA may take the frame's slots next, and Qt or ImGui the context.
  glBindTextures(0, 16, nullptr);
  glBindBuffersBase(GL_SHADER_STORAGE_BUFFER, 0, 6, nullptr);
  glBindVertexArray(0);
  glUseProgram(0);
}

std::optional<float> Renderer::depth_at(glm::vec2 place) const {
  const glm::ivec2 strip(0, strip_);
  const glm::ivec2 pixel = strip + glm::ivec2(glm::floor(glm::vec2(place.x, 1 - place.y) * glm::vec2(size_ - strip)));
  if (pixel.x < 0 || pixel.y < strip_ || pixel.x >= size_.x || pixel.y >= size_.y) return std::nullopt;
  float depth = kNothing;
  glGetTextureSubImage(depth_, 0, pixel.x, pixel.y, 0, 1, 1, 1, GL_RED, GL_FLOAT, sizeof(depth), &depth);
  return depth < kNothing ? std::optional(depth) : std::nullopt;
}

void Renderer::present(GLuint framebuffer, glm::ivec2 size) const {
  glBlitNamedFramebuffer(picture_buffer_, framebuffer, 0, 0, size_.x, size_.y, 0, 0, size.x, size.y,
                         GL_COLOR_BUFFER_BIT, size == size_ ? GL_NEAREST : GL_LINEAR);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glViewport(0, 0, size.x, size.y);
}

}  // namespace dynascope
