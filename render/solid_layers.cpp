#include "render/solid_layers.h"

#include <algorithm>
#include <glm/common.hpp>

namespace dynascope {
namespace {

// As in common.glsl.
struct DrawnCapsule {
  glm::vec4 from;  // centre and radius
  glm::vec4 to;
  glm::vec4 values;
};

// Capsules are bound in pieces, each within the least limit on a storage buffer's size.
constexpr Index kPiece = 3 * 512 * 1024;
constexpr Index kMaxCapsules = 2'500'000;  // of streamlines or arrows, which are made in one piece
constexpr int kMaxStreamlineSteps = 300;

std::string key_of(const DrawableLayer& layer) { return layer.layer->name + " " + layer.layer->type; }

}  // namespace

SolidLayers::SolidLayers()
    : capsules_("capsules"),
      tubes_("tubes"),
      streamlines_("streamlines"),
      no_attributes_(make_vertex_array()),
      counter_(make_buffer(sizeof(GLuint))) {}

void SolidLayers::reserve_capsules(Geometry& geometry, Index count) {
  geometry.count = count;
  if (geometry.count > geometry.capacity || geometry.capacity == 0) {
    geometry.capacity = count + std::clamp<Index>(count, 1024, kPiece / 8);
    geometry.buffer = make_buffer(geometry.capacity * sizeof(DrawnCapsule));
  }
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, geometry.buffer);
}

void SolidLayers::build_tubes(Geometry& geometry, const DrawableLayer& layer, const DomainTransform& transform,
                              int segment_stride) const {
  const FrameNetwork& network = *layer.network;
  reserve_capsules(geometry, network.segments);
  if (network.segments > kPiece) segment_stride = 1;  // a draft packs its capsules, which pieces cannot
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, network.balls->object());
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, network.parents->object());
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 4,
                   (layer.attribute != nullptr ? layer.attribute->buffer : network.balls)->object());
  tubes_.set("origin", transform.point(network.origin));
  tubes_.set("scale", static_cast<float>(transform.scale));
  tubes_.set("thickness", layer.settings().single("thickness"));
  tubes_.set("smoothing", layer.settings().integer("smoothing"));
  tubes_.set("thinning", segment_stride);
  set_cut(tubes_, layer.settings(), transform);
  tubes_.set("is_logarithmic", layer.legend && layer.legend->is_logarithmic ? 1 : 0);
  GLuint kept = 0;
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 5, counter_);
  if (segment_stride > 1) glNamedBufferSubData(counter_, 0, sizeof(kept), &kept);
  for (Index first = 0; first < geometry.count; first += kPiece) {
    const Index count = std::min(kPiece, geometry.count - first);
    bind_storage_range(0, geometry.buffer, first, count, sizeof(DrawnCapsule));
    bind_storage_range(3, network.ends->object(), first, count, sizeof(Segment));
    tubes_.set("count", static_cast<int>(count));
    tubes_.dispatch(glm::ivec3(count, 1, 1));
  }
  if (segment_stride == 1) return;
  glGetNamedBufferSubData(counter_, 0, sizeof(kept), &kept);
  geometry.count = kept;
}

void SolidLayers::trace_streamlines(Geometry& geometry, const DrawableLayer& layer, const DomainTransform& transform,
                                    int segment_stride) const {
  const Settings& settings = layer.settings();
  // A draft's lines are a coarse pixel wide, and all of them would hide what lies behind.
  const int halves = 2 * std::max(settings.integer("count") / (segment_stride > 1 ? 2 : 1), 1);
  const float length = settings.single("length");
  const int steps = std::clamp(static_cast<int>(length * 160), 8, kMaxStreamlineSteps) / segment_stride;
  const auto triple = [&](const char* key) {
    const Double3 v = settings.vector(key);
    return glm::vec3(v.x, v.y, v.z);
  };
  reserve_capsules(geometry, std::min(Index{halves} * steps, kMaxCapsules));
  glBindTextureUnit(1, layer.field->texture->object());
  set_grid(streamlines_, "grid", layer.field->grid, transform);
  streamlines_.set("halves", halves);
  streamlines_.set("steps", steps);
  streamlines_.set("stride", length / static_cast<float>(steps * segment_stride));
  streamlines_.set("thinning", segment_stride);
  streamlines_.set("radius", 0.0012F * settings.single("thickness"));
  streamlines_.set("slowest", 1e-4F * layer.field->statistics.high);
  streamlines_.set("seed_centre", triple("seed_centre"));
  streamlines_.set("seed_size", triple("seed_size"));
  streamlines_.dispatch(glm::ivec3(halves, 1, 1));
}

void SolidLayers::build_arrows(Geometry& geometry, const DrawableLayer& layer, const DomainTransform& transform) {
  const Settings& settings = layer.settings();
  const float gap = 1.0F / static_cast<float>(settings.integer("count"));
  glm::vec3 counts = glm::max(glm::floor(transform.size / gap + 0.01F), 1.0F);
  glm::vec3 first = (1.0F - counts) * gap / 2.0F;
  if (settings.word("axis") != "none") {
    const int axis = settings.word("axis")[0] - 'x';
    counts[axis] = 1;
    first[axis] = layer.field->grid.points[axis] == 1 ? 0 : (settings.single("position") - 0.5F) * transform.size[axis];
  }
  const auto count = static_cast<int>(counts.x * counts.y * counts.z);
  const Program& program = arrows_ ? *arrows_ : arrows_.emplace("arrows");
  reserve_capsules(geometry, std::min(Index{3} * count, kMaxCapsules));
  glBindTextureUnit(1, layer.field->texture->object());
  set_grid(program, "grid", layer.field->grid, transform);
  program.set("counts", counts);
  program.set("first", first);
  program.set("gap", gap);
  program.set("length_per_value", gap * settings.single("length") / std::max(layer.source_range().y, 1e-30F));
  program.set("longest", 2 * gap * settings.single("length"));
  program.set("radius", 0.035F * gap * settings.single("thickness"));
  program.dispatch(glm::ivec3(count, 1, 1));
}

void SolidLayers::build_outline(const DomainTransform& transform) {
  std::vector<DrawnCapsule> edges;
  for (int edge = 0; edge < 12; ++edge) {
    const int axis = edge / 4;
    glm::vec3 from(-0.5F);
    from[(axis + 1) % 3] += static_cast<float>(edge % 2);
    from[(axis + 2) % 3] += edge % 4 < 2 ? 0.0F : 1.0F;
    glm::vec3 to = from;
    to[axis] = 0.5F;
    edges.push_back({{from * transform.size, 1e-6F}, {to * transform.size, 1e-6F}, {}});
  }
  reserve_capsules(outline_, std::ssize(edges));
  glNamedBufferSubData(outline_.buffer, 0, static_cast<GLsizeiptr>(edges.size() * sizeof(DrawnCapsule)), edges.data());
}

void SolidLayers::prepare(const std::vector<DrawableLayer>& layers, const DomainTransform& transform,
                          int segment_stride) {
  std::map<std::string, Geometry> earlier = std::exchange(geometry_, {});
  for (const DrawableLayer& layer : layers) {
    const std::string& type = layer.layer->type;
    if (type != "tubes" && !draws_vectors(*layer.layer)) continue;
    Geometry& geometry = geometry_[key_of(layer)] = std::move(earlier[key_of(layer)]);
    if (type == "tubes") build_tubes(geometry, layer, transform, segment_stride);
    if (type == "arrows") build_arrows(geometry, layer, transform);
    if (type == "streamlines") trace_streamlines(geometry, layer, transform, segment_stride);
  }
  build_outline(transform);
}

void SolidLayers::draw(const std::vector<DrawableLayer>& layers) const {
  glBindVertexArray(no_attributes_);
  for (const DrawableLayer& layer : layers) {
    const auto found = geometry_.find(key_of(layer));
    if (found == geometry_.end()) continue;
    const Geometry& geometry = found->second;
    layer.set_paint(capsules_, "paint");
    capsules_.set("lit", 1);
    capsules_.set("least_pixels", 0.6F);
    capsules_.use();
    for (Index first = 0; first < geometry.count; first += kPiece) {
      const Index count = std::min(kPiece, geometry.count - first);
      bind_storage_range(0, geometry.buffer, first, count, sizeof(DrawnCapsule));
      glDrawArrays(GL_TRIANGLES, 0, static_cast<GLsizei>(6 * count));
    }
  }
}

void SolidLayers::draw_outline(glm::vec3 colour, float pixels) const {
  capsules_.set("paint.colour", colour);
  capsules_.set("paint.row", -1.0F);
  capsules_.set("lit", 0);
  capsules_.set("is_clipped", 0);
  capsules_.set("least_pixels", pixels);
  capsules_.use();
  glBindVertexArray(no_attributes_);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, outline_.buffer);
  glDrawArrays(GL_TRIANGLES, 0, static_cast<GLsizei>(6 * outline_.count));
}

}  // namespace dynascope
