#include "app/live/new_probe.h"

#include <fmt/format.h>

#include "kernels/core/error.h"
#include "render/paint.h"
#include "sim/base/text.h"

namespace dynascope {

Probe new_probe(const Frame& frame, const View& view, const std::string& type) {
  if (view.probes.size() >= kMaxProbes) throw InputError(fmt::format("a scene has at most {} probes", kMaxProbes));
  std::string name = type;
  for (int number = 2; std::ranges::count(view.probes, name, &Probe::name) +
                           std::ranges::count(frame.type->metrics, name, &Quantity::name) >
                       0;
       ++number)
    name = type + std::to_string(number);
  Probe probe = make_probe(*frame.type, name, type);
  Settings& settings = probe.settings;
  if (settings.schema().has("at")) settings.set("at", frame.bounds.centre());
  for (const DrawableLayer& layer : drawables(frame, view)) {
    if (std::ranges::count(settings.schema()["source"].choices, layer.source->name) == 0 ||
        layer.source->kind == Quantity::Kind::Category)
      continue;
    settings.set("source", layer.source->name);
    if (type != "features" || layer.field == nullptr) break;
    const glm::vec2 range = layer.source_range();
    const double level = layer.layer->type == "isosurface"
                             ? layer.iso_level()
                             : std::lerp(range.x, range.y, layer.source->kind == Quantity::Kind::Signed ? 0.6 : 0.5);
    settings.set("threshold", parse_number(format_number(level, 3)).value_or(0));
    break;
  }
  return probe;
}

std::optional<Probe> new_probe(const Frame& frame, const View& view, const PickResult& reading) {
  const bool is_item =
      !reading.item_source.empty() && !frame.type->find_output(reading.item_source)->attributes.empty();
  if (!is_item && reading.field.empty()) return std::nullopt;
  Probe probe = new_probe(frame, view, is_item ? "item" : "point");
  probe.settings.set("source", is_item ? reading.item_source : reading.field);
  probe.settings.set("at", reading.place);
  if (!is_item) return probe;
  probe.settings.set("id", Index{reading.item_number.value_or(-1)});
  probe.settings.set("attribute", frame.type->find_output(reading.item_source)->attributes[0].name);
  // A grain's colour is often for something that never changes.
  for (const Layer& layer : reading.item_number ? std::vector<Layer>() : view.layers) {
    const Quantity* colour =
        layer.settings.word("source") == reading.item_source ? colouring(*frame.type, layer) : nullptr;
    if (colour != nullptr && layer.settings.flag("visible")) probe.settings.set("attribute", colour->name);
  }
  return probe;
}

}  // namespace dynascope
