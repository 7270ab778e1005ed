#include "render/surface_layers.h"

#include <algorithm>
#include <array>

#include "render/colour_map.h"

namespace dynascope {
namespace {

// Shapes are drawn in pieces, within the least limits on a storage buffer and on a dispatch.
constexpr Index kPiece = Index{1} << 22U;
constexpr std::array<GLuint, 4> kEmptyDraw = {0, 1, 0, 0};

int corners_of(const Drawable& layer) { return static_cast<int>(*surface_part(layer.layer->type)) + 1; }

bool is_veil(const Drawable& layer) {
  return layer.surface != nullptr && corners_of(layer) == 3 && layer.settings().flag("filled") &&
         layer.settings().number("opacity") < 1;
}
bool is_opaque(const Drawable& layer) { return layer.surface != nullptr && !is_veil(layer); }

void set_look(const Program& program, const Drawable& layer, const Staging& staging) {
  const Settings& settings = layer.settings();
  const std::optional<FrameAttribute>& attribute = layer.surface->attribute;
  layer.set_paint(program, "paint");
  program.set("corner_count", corners_of(layer));
  program.set("values_on_points", attribute && attribute->quantity->on == Quantity::On::Points ? 1 : 0);
  program.set("is_logarithmic", attribute && attribute->quantity->is_logarithmic ? 1 : 0);
  if (layer.surface->bounds != nullptr) {
    set_cut(program, settings, staging);
    program.set("scale", static_cast<float>(staging.scale));
    return;
  }
  program.set("values_are_colours", attribute && attribute->quantity->kind == Quantity::Kind::Colour ? 1 : 0);
  if (corners_of(layer) < 3) {
    program.set("width", settings.single("width"));
    program.set("thins", settings.flag("thins") ? 1 : 0);
    program.set("spacing", 1 / std::sqrt(static_cast<float>(layer.surface->count)));
    return;
  }
  // A flat picture is not lit, so that its colours can be read off the legend.
  program.set("lit", staging.size.z > 0 && settings.flag("filled") ? 1 : 0);
  program.set("filled", settings.flag("filled") ? 1 : 0);
  program.set("edges", settings.single("edges"));
  program.set("edge_colour", parse_colour(settings.word("edge_colour")));
}

// Binds each piece of a layer in turn, and calls `work` with its first shape and its count.
template <class Work>
void for_each_piece(const Drawable& layer, Work work) {
  const FrameSurface& surface = *layer.surface;
  const bool has_own_values = surface.attribute && surface.attribute->quantity->on != Quantity::On::Points;
  const GLuint values = (surface.attribute ? surface.attribute->buffer : surface.points)->object();
  const Index stride =
      static_cast<Index>(surface.bounds != nullptr ? sizeof(Particle) : corners_of(layer) * sizeof(int));
  if (surface.bounds != nullptr) glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 5, surface.bounds->object());
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, surface.points->object());
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 3, values);
  for (Index first = 0; first < surface.count; first += kPiece) {
    const Index count = std::min(kPiece, surface.count - first);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 2, surface.corners->object(), first * stride, count * stride);
    if (has_own_values) glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 3, values, first * 4, count * 4);
    work(static_cast<int>(first), static_cast<int>(count));
  }
}

void run_pass(const Program& splat, int first, int count, bool colours) {
  splat.set("first", first);
  splat.set("count", count);
  splat.set("colours", colours ? 1 : 0);
  splat.dispatch(glm::ivec3(count, 1, 1));
}

}  // namespace

SurfaceLayers::Programs::Programs(const std::string& shapes)
    : splat("splat", "#define AS_COMPUTE", shapes), raster("splat", "", shapes) {}

const SurfaceLayers::Programs& SurfaceLayers::Tools::programs_for(const Drawable& layer) const {
  return layer.surface->bounds != nullptr ? particles : surfaces;
}

SurfaceLayers::Tools::Tools()
    : surfaces("surface_shapes"),
      particles("particle_shapes"),
      veil("splat", "#define VEIL", "surface_shapes"),
      no_attributes(make_vertex_array()),
      large(make_buffer(sizeof(kEmptyDraw) + kPiece * sizeof(GLuint))) {}

void SurfaceLayers::draw_large(const std::vector<Drawable>& layers, const Staging& staging, glm::ivec2 size) {
  if (std::ranges::none_of(layers, &Drawable::surface)) return;
  Tools& tools = tools_ ? *tools_ : tools_.emplace();
  if (size != tools.size) tools.nearest = make_texture(GL_R32UI, size);
  tools.size = size;
  const GLuint furthest = ~0U;
  glClearTexImage(tools.nearest, 0, GL_RED_INTEGER, GL_UNSIGNED_INT, &furthest);
  glBindImageTexture(4, tools.nearest, 0, GL_FALSE, 0, GL_READ_WRITE, GL_R32UI);
  glBindVertexArray(tools.no_attributes);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 4, tools.large);
  glBindBuffer(GL_DRAW_INDIRECT_BUFFER, tools.large);
  for (const Drawable& layer : layers) {
    if (!is_opaque(layer)) continue;
    const Programs& programs = tools.programs_for(layer);
    set_look(programs.splat, layer, staging);
    set_look(programs.raster, layer, staging);
    for_each_piece(layer, [&](int first, int count) {
      glNamedBufferSubData(tools.large, 0, sizeof(kEmptyDraw), kEmptyDraw.data());
      run_pass(programs.splat, first, count, false);
      programs.raster.set("first", first);
      programs.raster.use();
      glDrawArraysIndirect(GL_TRIANGLES, nullptr);
    });
  }
  glBindBuffer(GL_DRAW_INDIRECT_BUFFER, 0);
}

void SurfaceLayers::draw_small(const std::vector<Drawable>& layers, const Staging& staging) const {
  for (const Drawable& layer : layers) {
    if (!is_opaque(layer)) continue;
    const Program& splat = tools_->programs_for(layer).splat;
    set_look(splat, layer, staging);
    for_each_piece(layer, [&](int first, int count) { run_pass(splat, first, count, true); });
  }
}

void SurfaceLayers::draw_veils(const std::vector<Drawable>& layers, const Staging& staging, GLuint picture) const {
  if (std::ranges::none_of(layers, is_veil)) return;
  const GlObject framebuffer = make_framebuffer({picture});
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glBindVertexArray(tools_->no_attributes);
  glEnable(GL_BLEND);
  glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  for (const Drawable& layer : layers) {
    if (!is_veil(layer)) continue;
    set_look(tools_->veil, layer, staging);
    tools_->veil.set("opacity", layer.settings().single("opacity"));
    tools_->veil.use();
    for_each_piece(layer, [](int /*first*/, int count) { glDrawArrays(GL_TRIANGLES, 0, 6 * count); });
  }
  glDisable(GL_BLEND);
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

}  // namespace dynascope
