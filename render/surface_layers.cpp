#include "render/surface_layers.h"

#include <algorithm>
#include <array>

#include "render/colour_map.h"

namespace dynascope {
namespace {

// Shapes are drawn in pieces, within the least limits on a storage buffer and on a dispatch.
constexpr Index kShapesInAPiece = Index{1} << 22U;
constexpr std::array<GLuint, 4> kEmptyDraw = {0, 1, 0, 0};

int corners_of(const DrawableLayer& layer) {
  return layer.surface == nullptr ? 3 : static_cast<int>(*surface_part(layer.layer->type)) + 1;
}

const FrameSurface& surface_of(const DrawableLayer& layer) {
  static const FrameSurface plain{};
  return layer.surface != nullptr ? *layer.surface : plain;
}

bool is_veil(const ShapeSet& set) {
  const Settings& settings = set.layer->settings();
  return !set.placement && corners_of(*set.layer) == 3 && settings.flag("filled") && settings.number("opacity") < 1;
}

void set_look(const Program& program, const ShapeSet& set, const DomainTransform& transform) {
  const DrawableLayer& layer = *set.layer;
  const Settings& settings = layer.settings();
  const std::optional<FrameAttribute>& attribute = surface_of(layer).attribute;
  layer.set_paint(program, "paint");
  program.set("corner_count", corners_of(layer));
  program.set("values_on_points", attribute && attribute->quantity->on == Quantity::On::Points ? 1 : 0);
  program.set("is_logarithmic", attribute && attribute->quantity->is_logarithmic ? 1 : 0);
  if (set.placement) {
    program.set("placement", *set.placement);
    program.set("lit", 1);
    program.set("filled", 1);
    return;
  }
  if (layer.surface->bounds != nullptr) {
    set_cut(program, settings, transform);
    program.set("scale", static_cast<float>(transform.scale));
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
  program.set("lit", transform.size.z > 0 && settings.flag("filled") ? 1 : 0);
  program.set("filled", settings.flag("filled") ? 1 : 0);
  program.set("edges", settings.single("edges"));
  program.set("edge_colour", parse_colour(settings.word("edge_colour")));
}

// Lines and triangles may use any of the points, so those cannot be bound in pieces. Where they are too many for a
// storage buffer, they are read as textures, whose limit is far higher.
bool has_points_in_textures(const ShapeSet& set) {
  return corners_of(*set.layer) > 1 && buffer_bytes(set.points) > storage_block_limit();
}

// Binds each piece of a set in turn, and calls `work` with its count of shapes.
template <class Work>
void for_each_piece(const ShapeSet& set, Work work) {
  const DrawableLayer& layer = *set.layer;
  const FrameSurface& surface = surface_of(layer);
  const bool has_own_points = corners_of(layer) == 1;
  const bool has_own_values =
      surface.attribute && (has_own_points || surface.attribute->quantity->on != Quantity::On::Points);
  const GLuint points = set.points;
  const GLuint values = surface.attribute ? surface.attribute->buffer->object() : points;
  const Index stride =
      static_cast<Index>(surface.bounds != nullptr ? sizeof(Particle) : corners_of(layer) * sizeof(int));
  if (surface.bounds != nullptr) glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 5, surface.bounds->object());
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, points);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 3, values);
  std::array<GlObject, 2> textures;
  if (has_points_in_textures(set)) {
    textures[0] = make_buffer_texture(points, 3);
    glBindTextureUnit(11, textures[0]);
    if (surface.attribute && !has_own_values) textures[1] = make_buffer_texture(values, 1);
    glBindTextureUnit(12, textures[1]);
  }
  for (Index first = 0; first < set.count; first += kShapesInAPiece) {
    const Index count = std::min(kShapesInAPiece, set.count - first);
    if (has_own_points) bind_storage_range(1, points, first, count, sizeof(Float3));
    bind_storage_range(2, set.corners, first, count, stride);
    if (has_own_values) bind_storage_range(3, values, first, count, sizeof(float));
    work(static_cast<int>(count));
  }
}

enum class SplatWork : std::uint8_t { Depths, Colours, Listing };

void run_pass(const Program& splat, int count, SplatWork work) {
  splat.set("count", count);
  splat.set("colours", work == SplatWork::Colours ? 1 : 0);
  splat.set("lists_all", work == SplatWork::Listing ? 1 : 0);
  splat.dispatch(glm::ivec3(count, 1, 1));
}

}  // namespace

std::vector<ShapeSet> shape_sets(const std::vector<DrawableLayer>& layers) {
  std::vector<ShapeSet> sets;
  for (const DrawableLayer& layer : layers) {
    if (const FrameSurface* surface = layer.surface)
      sets.push_back({&layer, surface->count, surface->points->object(), surface->corners->object()});
  }
  return sets;
}

const Program& SurfaceLayers::program_for(const ShapeSet& set, Pass pass) const {
  constexpr std::array kDefinitions = {"#define AS_COMPUTE\n", "", "#define VEIL\n"};
  const std::string definitions = std::string(kDefinitions.at(static_cast<std::size_t>(pass))) +
                                  (set.placement ? "#define PLACED\n" : "") +
                                  (has_points_in_textures(set) ? "#define POINTS_IN_TEXTURES" : "");
  const std::string library = surface_of(*set.layer).bounds != nullptr ? "particle_shapes" : "surface_shapes";
  return programs_.try_emplace({definitions, library}, "splat", definitions, library).first->second;
}

void SurfaceLayers::draw_large(const std::vector<ShapeSet>& sets, const DomainTransform& transform, glm::ivec2 size) {
  if (sets.empty()) return;
  if (!resources_)
    resources_ = Resources{make_vertex_array(), make_buffer(sizeof(kEmptyDraw) + kShapesInAPiece * sizeof(GLuint))};
  Resources& tools = *resources_;
  if (size != tools.size) tools.nearest = make_texture(GL_R32UI, size);
  tools.size = size;
  const GLuint furthest = ~0U;
  glClearTexImage(tools.nearest, 0, GL_RED_INTEGER, GL_UNSIGNED_INT, &furthest);
  glBindImageTexture(4, tools.nearest, 0, GL_FALSE, 0, GL_READ_WRITE, GL_R32UI);
  glBindVertexArray(tools.no_attributes);
  for (const ShapeSet& set : sets) {
    if (is_veil(set)) continue;
    const Program& raster = program_for(set, Pass::Raster);
    set_look(raster, set, transform);
    draw_listed(set, transform, raster);
  }
}

void SurfaceLayers::draw_listed(const ShapeSet& set, const DomainTransform& transform, const Program& raster) const {
  const Program& splat = program_for(set, Pass::Splat);
  set_look(splat, set, transform);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 4, resources_->large);
  glBindBuffer(GL_DRAW_INDIRECT_BUFFER, resources_->large);
  for_each_piece(set, [&](int count) {
    glNamedBufferSubData(resources_->large, 0, sizeof(kEmptyDraw), kEmptyDraw.data());
    run_pass(splat, count, is_veil(set) ? SplatWork::Listing : SplatWork::Depths);
    raster.use();
    glDrawArraysIndirect(GL_TRIANGLES, nullptr);
  });
  glBindBuffer(GL_DRAW_INDIRECT_BUFFER, 0);
}

void SurfaceLayers::draw_small(const std::vector<ShapeSet>& sets, const DomainTransform& transform) const {
  for (const ShapeSet& set : sets) {
    if (is_veil(set)) continue;
    const Program& splat = program_for(set, Pass::Splat);
    set_look(splat, set, transform);
    for_each_piece(set, [&](int count) { run_pass(splat, count, SplatWork::Colours); });
  }
}

void SurfaceLayers::draw_transparent(const std::vector<ShapeSet>& sets, const DomainTransform& transform,
                                     GLuint picture) const {
  if (std::ranges::none_of(sets, is_veil)) return;
  const GlObject framebuffer = make_framebuffer({picture});
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glBindVertexArray(resources_->no_attributes);
  glEnable(GL_BLEND);
  glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  for (const ShapeSet& set : sets) {
    if (!is_veil(set)) continue;
    const Program& veil = program_for(set, Pass::Transparent);
    set_look(veil, set, transform);
    veil.set("opacity", set.layer->settings().single("opacity"));
    // Most of very many fall between the pixels. Listing the rest loses their order, which hardly shows.
    const bool takes_all = set.count < kShapesInAPiece / 8;
    veil.set("takes_all", takes_all ? 1 : 0);
    if (!takes_all) {
      draw_listed(set, transform, veil);
      continue;
    }
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 4, resources_->large);
    veil.use();
    for_each_piece(set, [](int count) { glDrawArrays(GL_TRIANGLES, 0, 6 * count); });
  }
  glDisable(GL_BLEND);
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

}  // namespace dynascope
