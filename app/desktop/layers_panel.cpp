#include "app/desktop/layers_panel.h"
#include "kernels/core/error.h"

namespace dynascope {

LayersPanel::LayersPanel(Controller& controller, Document& document, FrameSource frame)
    : ListPanel(controller, document, {"layer", &View::layers, "visible", layer_types, "opacity_curve"},
                std::move(frame)),
      transfer_(new TransferEditor(
          controller, [this](const OpacityCurve& curve) { set("opacity_curve", format_opacity_curve(curve)); })) {
  insert_above_form(transfer_);
}

Layer LayersPanel::make(const std::string& type) const {
  const std::vector<Layer>& layers = controller_.view().layers;
  if (layers.size() >= kMaxLayers) throw InputError("a scene has at most " + std::to_string(kMaxLayers) + " layers");
  std::string name = type;
  for (int number = 2; std::ranges::count(layers, name, &Layer::name) > 0; ++number)
    name = type + std::to_string(number);
  return make_layer(*controller_.status().scene->type, name, type);
}

std::optional<DrawableLayer> LayersPanel::drawn(const Layer& layer) const {
  if (frame() == nullptr) return std::nullopt;
  for (const DrawableLayer& each : drawables(*frame(), controller_.view())) {
    if (each.layer == &layer) return each;
  }
  return std::nullopt;
}

void LayersPanel::change(Layer& layer, const std::string& key, const Value& value) const {
  // A range is locked where it is on screen.
  if (const std::optional<DrawableLayer> shown = drawn(layer);
      key == "range" && value == Value("locked") && shown && shown->legend) {
    const auto [low, high] = std::minmax({shown->legend->value_at(0), shown->legend->value_at(1)});
    layer.settings.set("minimum", low);
    layer.settings.set("maximum", high);
  }
  layer.settings.set(key, value);
}

void LayersPanel::refresh() {
  ListPanel::refresh();
  const Layer* layer = selected();
  const std::optional<DrawableLayer> volume =
      layer != nullptr && layer->type == "volume" ? drawn(*layer) : std::nullopt;
  transfer_->setVisible(volume.has_value());
  if (volume) transfer_->display(*volume);
}

}  // namespace dynascope
