#include "app/desktop/view_panels.h"

#include <QBoxLayout>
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

}  // namespace dynascope
