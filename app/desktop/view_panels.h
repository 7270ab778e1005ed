// The panels that change how the scene is shown.
#pragma once

#include <QListWidget>
#include <QMenu>

#include "app/desktop/panel.h"
#include "app/desktop/settings_form.h"

namespace dynascope {

class ViewPanel : public Panel {
 public:
  ViewPanel(Controller& controller, Document& document);

  void rebuild() override { form_->build(controller_.view().settings); }
  void refresh() override { form_->display(controller_.view().settings); }

 private:
  SettingsForm* form_;
};

class BrushPanel : public Panel {
 public:
  BrushPanel(Controller& controller, Document& document);

  void rebuild() override { form_->build(controller_.view().brush); }
  void refresh() override { form_->display(controller_.view().brush); }

 private:
  SettingsForm* form_;
};

class LayersPanel : public Panel {
 public:
  // `shown_range` gives the range that a layer's colours have on screen, for locking it there.
  using RangeOf = std::function<std::optional<std::pair<double, double>>(const Layer&)>;
  LayersPanel(Controller& controller, Document& document, RangeOf shown_range);

  void rebuild() override;
  void refresh() override;

 private:
  [[nodiscard]] const Layer* selected() const;
  void set(const std::string& layer, const std::string& key, const Value& value);
  void add(const std::string& type);
  void remove();

  RangeOf shown_range_;
  QListWidget* list_;
  QMenu* types_;
  SettingsForm* form_;
  std::vector<std::string> listed_;
  const Schema* shown_schema_ = nullptr;
};

}  // namespace dynascope
