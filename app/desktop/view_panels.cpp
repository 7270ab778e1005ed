#include "app/desktop/view_panels.h"

#include <QBoxLayout>
#include <QPushButton>
#include <algorithm>

#include "app/desktop/qt_text.h"

namespace dynascope {

ViewPanel::ViewPanel(Controller& controller, Document& document)
    : Panel(controller, document),
      form_(new SettingsForm({[this](const std::string& key, const Value& value) {
                                document_.change_view(qt(key), [&](View& view) { view.settings.set(key, value); });
                              },
                              [this](const std::string& message) { controller_.on_error(message); }})) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->addWidget(form_);
}

BrushPanel::BrushPanel(Controller& controller, Document& document)
    : Panel(controller, document),
      form_(new SettingsForm(
          {[this](const std::string& key, const Value& value) { controller_.view().brush.set(key, value); },
           [this](const std::string& message) { controller_.on_error(message); }})) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->addWidget(form_);
}

LayersPanel::LayersPanel(Controller& controller, Document& document, RangeOf shown_range)
    : Panel(controller, document),
      shown_range_(std::move(shown_range)),
      list_(new QListWidget),
      types_(new QMenu(this)),
      form_(new SettingsForm({[this](const std::string& key, const Value& value) {
                                if (const Layer* layer = selected()) set(layer->name, key, value);
                              },
                              [this](const std::string& message) { controller_.on_error(message); }})) {
  list_->setObjectName("layers");
  list_->setMaximumHeight(7 * fontMetrics().height() + 20);
  connect(list_, &QListWidget::currentRowChanged, this, [this] { refresh(); }, Qt::QueuedConnection);
  connect(list_, &QListWidget::itemChanged, this, [this](const QListWidgetItem* item) {
    set(listed_[list_->row(item)], "visible", item->checkState() == Qt::Checked);
  });
  auto* add = new QPushButton("Add");
  add->setObjectName("add layer");
  add->setMenu(types_);
  auto* remove = new QPushButton("Remove");
  connect(remove, &QPushButton::clicked, this, [this] { this->remove(); });

  auto* buttons = new QHBoxLayout;
  buttons->addWidget(add);
  buttons->addWidget(remove);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(4, 4, 4, 0);
  column->addWidget(list_);
  column->addLayout(buttons);
  column->addWidget(form_, 1);
}

const Layer* LayersPanel::selected() const {
  const std::vector<Layer>& layers = controller_.view().layers;
  return list_->currentRow() >= 0 && list_->currentRow() < std::ssize(layers) ? &layers[list_->currentRow()] : nullptr;
}

void LayersPanel::set(const std::string& name, const std::string& key, const Value& value) {
  document_.change_view(qt(name + " " + key), [&](View& view) {
    Layer& layer = view.layer(name);
    const auto range = shown_range_(layer);
    if (key == "range" && value == Value("locked") && range) {
      layer.settings.set("minimum", range->first);
      layer.settings.set("maximum", range->second);
    }
    layer.settings.set(key, value);
  });
}

void LayersPanel::add(const std::string& type) {
  const std::vector<Layer>& layers = controller_.view().layers;
  if (layers.size() >= kMostLayers)
    return controller_.on_error("a scene has at most " + std::to_string(kMostLayers) + " layers");
  std::string name = type;
  for (int number = 2; std::ranges::count(layers, name, &Layer::name) > 0; ++number)
    name = type + std::to_string(number);
  document_.change_view("Add " + qt(name), [&](View& view) {
    view.layers.push_back(make_layer(*controller_.status().scene->type, name, type));
  });
  refresh();
  list_->setCurrentRow(list_->count() - 1);
}

void LayersPanel::remove() {
  if (const Layer* layer = selected()) {
    document_.change_view("Remove " + qt(layer->name),
                          [&](View& view) { view.layers.erase(view.layers.begin() + list_->currentRow()); });
    refresh();
  }
}

void LayersPanel::rebuild() {
  types_->clear();
  for (const std::string& type : layer_types(*controller_.status().scene->type)) {
    types_->addAction(qt(type), this, [this, type] { add(type); });
  }
  listed_ = {""};
  shown_schema_ = nullptr;
  list_->setCurrentRow(0);
}

void LayersPanel::refresh() {
  const std::vector<Layer>& layers = controller_.view().layers;
  const QSignalBlocker quiet(list_);
  if (!std::ranges::equal(listed_, layers, {}, {}, &Layer::name)) {
    const int row = list_->currentRow();
    list_->clear();
    listed_.clear();
    for (const Layer& layer : layers) {
      listed_.push_back(layer.name);
      list_->addItem(qt(layer.name + "  (" + layer.type + ")"));
    }
    list_->setCurrentRow(std::min(std::max(row, 0), list_->count() - 1));
  }
  for (int row = 0; row < list_->count(); ++row) {
    list_->item(row)->setCheckState(layers[row].settings.flag("visible") ? Qt::Checked : Qt::Unchecked);
  }
  const Layer* layer = selected();
  if (form_->widget() != nullptr) form_->widget()->setVisible(layer != nullptr);
  if (layer == nullptr) return;
  if (std::exchange(shown_schema_, &layer->settings.schema()) != &layer->settings.schema())
    form_->build(layer->settings);
  form_->display(layer->settings);
}

}  // namespace dynascope
