#include "render/field_layers.h"

#include <algorithm>

namespace dynascope {
namespace {

constexpr int kBrick = 8;  // as in common.glsl
constexpr int kCurveEntries = 256;

std::string magnify_definition(const Settings& layer) {
  if (!layer.schema().has("magnify") || layer.word("magnify") == "linear") return "";
  return layer.word("magnify") == "smooth" ? "#define SMOOTH" : "#define CELLS";
}

OpacityCurve curve_of(const DrawableLayer* layer) {
  return parse_opacity_curve(layer->settings().word("opacity_curve"));
}

}  // namespace

FieldLayers::FieldLayers() : curves_(make_texture(GL_R32F, glm::ivec2(kCurveEntries, kMaxVolumes))) {}

const Program& FieldLayers::program(const std::string& name, const std::string& definitions) {
  return programs_.try_emplace(name + definitions, name, definitions, "magnify").first->second;
}

void FieldLayers::find_bricks(const std::string& key, Int3 points, GLuint field, Index frame_serial,
                              bool skips_nothing) {
  Bricks& bricks = bricks_of_[key];
  if (bricks.frame_serial == frame_serial) return;
  const glm::ivec3 count = (glm::ivec3(points.x, points.y, points.z) + kBrick - 1) / kBrick;
  if (std::exchange(bricks.count, count) != count) bricks.texture = make_texture(GL_RG32F, count);
  if (skips_nothing) {
    const glm::vec2 anything(-1e30F, 1e30F);
    return glClearTexImage(bricks.texture, 0, GL_RG, GL_FLOAT, &anything.x);
  }
  bricks.frame_serial = frame_serial;
  const glm::ivec3 columns(points.x, points.y, count.z);
  if (std::exchange(bricks.column_count, columns) != columns) bricks.columns = make_texture(GL_RG32F, columns);
  const auto pass = [&](GLuint from, GLuint to, glm::ivec3 size, const char* definitions) {
    glBindTextureUnit(1, from);
    glBindImageTexture(5, to, 0, GL_TRUE, 0, GL_WRITE_ONLY, GL_RG32F);
    programs_.try_emplace(std::string("bricks") + definitions, "bricks", definitions).first->second.dispatch(size);
  };
  pass(field, bricks.columns, columns, "#define COLUMNS");
  pass(bricks.columns, bricks.texture, count, "");
}

void FieldLayers::prepare(const std::vector<DrawableLayer>& layers, Index frame_serial, const RenderQuality& quality) {
  for (const DrawableLayer& layer : layers) {
    if (layer.layer->type != "volume" && layer.layer->type != "isosurface") continue;
    const Int3 points = layer.field->grid.points;
    // A draft has too few rays to repay a pass over a large field.
    find_bricks(layer.source->name, points, layer.field->texture->object(), frame_serial,
                quality.coarseness > 1 && cell_count(points) > 1'000'000);
  }
}

void FieldLayers::bind_field(const DrawableLayer& layer, int first_unit) const {
  glBindTextureUnit(first_unit, layer.field->texture->object());
  glBindTextureUnit(first_unit + 1,
                    (layer.colour_field != nullptr ? layer.colour_field : layer.field)->texture->object());
  const bool has_bricks = layer.layer->type == "volume" || layer.layer->type == "isosurface";
  glBindTextureUnit(first_unit + 2, has_bricks ? bricks_of_.at(layer.source->name).texture
                                               : (layer.mask != nullptr ? layer.mask : layer.field)->texture->object());
}

void FieldLayers::place_slice(const Program& program, const DrawableLayer& layer, const DomainTransform& transform) {
  glm::vec3 low = -transform.size / 2.0F;
  glm::vec3 high = -low;
  int axis = 2;
  if (layer.layer->type == "slice") {
    axis = layer.settings().word("axis")[0] - 'x';
    const float position = layer.field->grid.points[axis] == 1 ? 0.5F : layer.settings().single("position");
    low[axis] = (position - 0.5F) * transform.size[axis];
  } else {
    // The rows so far are stretched over its band, from the middle of the first to the middle of the last.
    high.y = low.y + layer.settings().single("top") * transform.size.y;
    low.y += layer.settings().single("bottom") * transform.size.y;
    const GridShape& grid = layer.field->grid;
    const float row = (high.y - low.y) / std::max(static_cast<float>(layer.field->rows - 1), 1e-3F);
    const auto column = static_cast<float>(grid.spacing * transform.scale);
    program.set("grid.low", glm::vec3(transform.point(grid.origin).x - column / 2, low.y - row / 2, -1));
    program.set("grid.size", glm::vec3(grid.points.x, grid.points.y, 2) * glm::vec3(column, row, 1));
  }
  high[axis] = low[axis];
  program.set("axis", axis);
  program.set("low", low);
  program.set("high", high);
}

void FieldLayers::draw_surfaces(const std::vector<DrawableLayer>& layers, const DomainTransform& transform,
                                glm::ivec2 size, float coarseness) {
  for (const DrawableLayer& layer : layers) {
    const std::string& type = layer.layer->type;
    const bool is_flat = type == "slice" || type == "space_time";
    if (!is_flat && type != "isosurface" && type != "relief") continue;
    const Program& program = this->program(is_flat ? "slice" : type, magnify_definition(layer.settings()));
    bind_field(layer, 1);
    set_grid(program, "grid", layer.field->grid, transform);
    layer.set_paint(program, "paint");
    if (type != "isosurface") program.set("has_mask", layer.mask != nullptr ? 1 : 0);
    if (is_flat) {
      place_slice(program, layer, transform);
    } else {
      program.set("cells_per_step", std::min(0.6F * coarseness, 1.0F));
    }
    if (type == "isosurface") {
      program.set("level", layer.iso_level());
      program.set("is_capped", layer.settings().flag("capped") ? 1 : 0);
      set_cut(program, layer.settings(), transform);
    } else if (type == "relief") {
      program.set("range", layer.source_range());
      program.set("height", std::max(layer.settings().single("height"), 1e-5F));
    }
    program.dispatch(size);
  }
}

void FieldLayers::draw_features(const Frame& frame, bool is_clipped, glm::ivec2 size) {
  for (const auto& [name, features] : frame.features) {
    const bool is_flat = features.grid.points.z == 1;
    const Program& program = this->program(is_flat ? "tint" : "isosurface", "#define FEATURES");
    if (!is_flat) {
      find_bricks("probe " + name, features.grid.points, features.excess->object(), frame.serial, false);
      glBindTextureUnit(3, bricks_of_.at("probe " + name).texture);
      program.set("cells_per_step", 0.6F);
      program.set("is_capped", 1);
    }
    glBindTextureUnit(1, features.excess->object());
    glBindTextureUnit(2, features.colours->object());
    set_grid(program, "grid", features.grid, DomainTransform(frame.bounds));
    program.set("is_clipped", is_clipped ? 1 : 0);
    program.dispatch(size);
  }
}

void FieldLayers::set_curve(const Program& program, int volume, const OpacityCurve& curve) const {
  const std::string name = "volumes[" + std::to_string(volume) + "]";
  program.set(name + ".curve_row", curve.empty() ? -1.0F : (static_cast<float>(volume) + 0.5F) / kMaxVolumes);
  if (curve.empty()) return;
  std::array<float, kCurveEntries> entries{};
  glm::vec2 support(2, -1);
  for (int i = 0; i < kCurveEntries; ++i) {
    constexpr float kGap = 1.0F / (kCurveEntries - 1);
    const float place = static_cast<float>(i) * kGap;
    entries[i] = static_cast<float>(opacity_at(curve, place));
    if (entries[i] > 0) support = {std::min(support.x, place - kGap), place + kGap};
  }
  glTextureSubImage2D(curves_, 0, 0, volume, kCurveEntries, 1, GL_RED, GL_FLOAT, entries.data());
  glBindTextureUnit(13, curves_);
  program.set(name + ".support", support);
}

bool FieldLayers::draw_volumes(const std::vector<DrawableLayer>& layers, const DomainTransform& transform,
                               glm::ivec2 size, float coarseness) {
  std::vector<const DrawableLayer*> volumes;
  for (const DrawableLayer& layer : layers) {
    if (layer.layer->type == "volume" && volumes.size() < kMaxVolumes) volumes.push_back(&layer);
  }
  if (volumes.empty()) return false;
  const bool has_curves =
      std::ranges::any_of(volumes, [](const DrawableLayer* layer) { return !curve_of(layer).empty(); });
  const Program& program = this->program(
      "volume", "#define VOLUMES " + std::to_string(volumes.size()) + (has_curves ? "\n#define CURVES" : ""));
  for (int i = 0; i < std::ssize(volumes); ++i) {
    const DrawableLayer& layer = *volumes[i];
    const std::string name = "volumes[" + std::to_string(i) + "]";
    const glm::vec2 range = layer.source_range();
    // Density grows with the distance from the range's start, or for a signed field from its middle.
    const OpacityCurve curve = curve_of(&layer);
    const bool is_signed = layer.source->kind == Quantity::Kind::Signed && curve.empty();
    const float start = is_signed ? (range.x + range.y) / 2 : range.x;
    bind_field(layer, 1 + 3 * i);
    layer.set_paint(program, name + ".paint");
    set_curve(program, i, curve);
    program.set(name + ".start", start);
    program.set(name + ".per_span", range.y != start ? 1 / (range.y - start) : 0.0F);
    program.set(name + ".mirror", is_signed ? -1.0F : 0.0F);
    program.set(name + ".threshold", layer.settings().single("threshold"));
    program.set(name + ".per_rest", 1 / (1 - layer.settings().single("threshold")));
    program.set(name + ".has_colour_field", layer.colour_field != layer.field ? 1 : 0);
    program.set(name + ".opacity", layer.settings().single("opacity"));
  }
  // They share their rays.
  program.set("is_clipped", std::ranges::any_of(volumes, &DrawableLayer::is_clipped) ? 1 : 0);
  const GridShape& grid = volumes[0]->field->grid;
  set_grid(program, "grid", grid, transform);
  program.set("stride",
              std::clamp(static_cast<float>(grid.spacing * transform.scale), 1.0F / 400, 1.0F / 128) * coarseness);
  program.dispatch(size);
  return true;
}

}  // namespace dynascope
