#include "render/paint.h"

#include "render/colour_map.h"

namespace dynascope {
namespace {

template <class Map>
const typename Map::mapped_type* find_in(const Map& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

glm::vec2 to_glm(Range range) { return {range.low, range.high}; }

Legend legend_for(const Quantity& quantity, const Statistics& statistics, const Settings& settings) {
  std::string map = settings.word("colour_map");
  if (map == "auto") map = quantity.kind == Quantity::Kind::Signed ? "balance" : "ocean";
  glm::vec2 range = to_glm(automatic_range(quantity, statistics));
  if (settings.word("range") == "locked") {
    range = {settings.single("minimum"), settings.single("maximum")};
    // A logarithmic scale has no zero, so it then spans six decades.
    if (quantity.is_logarithmic) range = {std::log10(range.x > 0 ? range.x : 1e-6F * range.y), std::log10(range.y)};
  }
  if (settings.schema().has("reversed") && settings.flag("reversed")) std::swap(range.x, range.y);
  return {quantity.label, quantity.unit, colour_map_index(map), range, quantity.is_logarithmic};
}

std::optional<DrawableLayer> join(const Frame& frame, const Layer& layer) {
  const std::string& name = layer.settings.word("source");
  const Output* output = frame.type->find_output(name);
  if (output == nullptr || !layer.settings.flag("visible") || layer.type == "curve") return std::nullopt;
  DrawableLayer drawable{&layer, &output->quantity};
  drawable.surface = find_in(frame.surfaces, surface_key(layer));
  if (drawable.surface != nullptr) {
    const std::optional<FrameAttribute>& attribute = drawable.surface->attribute;
    if (attribute && attribute->quantity->kind != Quantity::Kind::Colour)
      drawable.legend = legend_for(*attribute->quantity, attribute->statistics, layer.settings);
    return drawable;
  }
  drawable.field = find_in(draws_vectors(layer) ? frame.vectors : frame.scalars, name);
  drawable.mask = find_in(frame.scalars, frame.type->mask_output);
  drawable.network = find_in(frame.networks, name);
  if (frame.meshes.contains(name)) drawable.meshes = frame.meshes.at(name);
  if (drawable.field == nullptr && drawable.network == nullptr && drawable.meshes.empty()) return std::nullopt;

  const Quantity* colour = colouring(*frame.type, layer);
  if (colour == nullptr) return drawable;
  if (drawable.network != nullptr) {
    drawable.attribute = find_in(drawable.network->attributes, colour->name);
    if (drawable.attribute != nullptr)
      drawable.legend = legend_for(*colour, drawable.attribute->statistics, layer.settings);
  } else {
    drawable.colour_field = colour == drawable.source ? drawable.field : find_in(frame.scalars, colour->name);
    if (drawable.colour_field != nullptr)
      drawable.legend = legend_for(*colour, drawable.colour_field->statistics, layer.settings);
  }
  return drawable;
}

}  // namespace

double Legend::value_at(float place) const {
  const double value = range.x * (1 - place) + range.y * place;
  return is_logarithmic ? std::pow(10, value) : value;
}

glm::vec2 DrawableLayer::source_range() const {
  return to_glm(dynascope::source_range(settings(), *source, field->statistics));
}

float DrawableLayer::iso_level() const { return dynascope::iso_level(settings(), *source, field->statistics); }

void DrawableLayer::set_paint(const Program& program, const std::string& name) const {
  program.set(name + ".colour", parse_colour(settings().word("colour")));
  program.set(
      name + ".row",
      legend ? (static_cast<float>(legend->colour_map) + 0.5F) / static_cast<float>(colour_maps().size()) : -1.0F);
  if (legend) program.set(name + ".range", legend->range);
  program.set("is_clipped", is_clipped ? 1 : 0);
}

std::vector<DrawableLayer> drawables(const Frame& frame, const View& view) {
  std::vector<DrawableLayer> found;
  for (const Layer& layer : view.layers) {
    if (frame.type == nullptr) break;
    std::optional<DrawableLayer> drawable = join(frame, layer);
    const auto replaces = [&](const Probe& probe) {
      return frame.features.contains(probe.name) && probe.settings["source"] == layer.settings["source"];
    };
    // A field's isosurface would hide its features, or fight with them.
    if (!drawable || (layer.type == "isosurface" && std::ranges::any_of(view.probes, replaces))) continue;
    drawable->is_clipped =
        has_clip_planes(view.settings) && layer.settings.schema().has("clipped") && layer.settings.flag("clipped");
    found.push_back(std::move(*drawable));
  }
  return found;
}

std::array<glm::vec4, kClipPlanes> clip_planes(const Settings& view, const DomainTransform& transform) {
  std::array<glm::vec4, kClipPlanes> planes{};
  for (int i = 0; i < kClipPlanes; ++i) {
    const std::string key = "clip" + std::to_string(i + 1);
    const Double3 given = view.vector(key + ".normal");
    if (!view.flag(key + ".on") || length(given) < 1e-6) continue;
    const glm::vec3 normal = glm::normalize(glm::vec3(given.x, given.y, given.z));
    // A hair beyond, so that a slice at the same place stays.
    planes[i] = {normal, (0.5F - view.single(key + ".at")) * glm::dot(glm::abs(normal), transform.size) - 1e-5F};
  }
  return planes;
}

bool has_clip_planes(const Settings& view) {
  return view.flag("clip1.on") || view.flag("clip2.on") || view.flag("clip3.on");
}

void set_cut(const Program& program, const Settings& layer, const DomainTransform& transform) {
  const std::string& cut = layer.word("cut");
  glm::vec3 away(0);
  if (cut != "none") away[cut[1] - 'x'] = cut[0] == '+' ? 1 : -1;
  program.set("cut_normal", away);
  program.set("cut_point", (layer.single("cut_at") - 0.5F) * transform.size);
}

void set_grid(const Program& program, const std::string& name, const GridShape& grid,
              const DomainTransform& transform) {
  const glm::vec3 points(grid.points.x, grid.points.y, grid.points.z);
  const auto spacing = static_cast<float>(grid.spacing * transform.scale);
  program.set(name + ".low", transform.point(grid.origin) - spacing / 2);
  program.set(name + ".size", points * spacing);
  program.set(name + ".spacing", spacing);
}

}  // namespace dynascope
