// A panel for one of the view's lists, of layers or of probes, with a form for the one that is selected.
#pragma once

#include <QListWidget>

#include "app/desktop/panel.h"
#include "app/desktop/settings_form.h"
#include "render/frame.h"

class QHBoxLayout;
class QMenu;
class QVBoxLayout;

namespace dynascope {

// The state on screen; null until there is one.
using FrameSource = std::function<const Frame*()>;

class ListPanel : public Panel {
 public:
  struct Kind {
    QString noun;  // its widgets are named "NOUNs", "add NOUN" and "remove NOUN"
    std::vector<Layer> View::* items;
    const char* ticked_key;
    std::vector<std::string> (*types)(const SimulationType&);
    const char* left_out = "";  // of the form
  };

  ListPanel(Controller& controller, Document& document, Kind kind, FrameSource frame);

  void rebuild() override;
  void refresh() override;
  void add(const Layer& item);

 protected:
  // Throws InputError if there is no room for it.
  [[nodiscard]] virtual Layer make(const std::string& type) const = 0;
  virtual void change(Layer& item, const std::string& key, const Value& value) const { item.settings.set(key, value); }

  [[nodiscard]] const Layer* selected() const;
  // Of the selected one.
  void set(const std::string& key, const Value& value);
  void insert_above_form(QWidget* widget);
  // Named "VERB NOUN". It acts on a copy of the selected one.
  void add_button(const QString& verb, const std::function<void(const Layer&)>& action);
  // Null unless it belongs to the open scene.
  [[nodiscard]] const Frame* frame() const;

 private:
  [[nodiscard]] std::vector<Layer>& items() const { return controller_.view().*kind_.items; }
  void set_in_row(int row, const std::string& key, const Value& value);
  void remove(const Layer& item);

  Kind kind_;
  FrameSource frame_;
  QListWidget* list_;
  QMenu* types_;
  SettingsForm* form_;
  QHBoxLayout* buttons_;
  QVBoxLayout* column_;
  std::vector<std::string> listed_;
  const Schema* shown_schema_ = nullptr;
};

}  // namespace dynascope
