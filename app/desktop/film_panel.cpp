#include "app/desktop/film_panel.h"

#include <QGridLayout>
#include <QPushButton>

#include "app/desktop/qt_text.h"
#include "kernels/core/error.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

QString describe(const KeyFrame& key, const std::string& unit) {
  QStringList parts;
  for (const auto& [name, value] : key.values)
    parts << (name.starts_with("view.") ? "camera" : qt(name + " = " + to_toml(value)));
  parts.removeDuplicates();
  return qt(std::string(trimmed(format_number(key.time) + " " + unit))) + ":  " + parts.join(", ");
}

}  // namespace

FilmPanel::FilmPanel(Controller& controller, Document& document, const std::function<void()>& on_export)
    : Panel(controller, document),
      form_(new SettingsForm({[this](const std::string& key, const Value& value) {
                                document_.change_view(qt("film " + key),
                                                      [&](View& view) { view.film.set(key, value); });
                              },
                              [this](const std::string& message) { controller_.on_error(message); }})),
      list_(new QListWidget),
      time_(new QLineEdit),
      parameter_(new QComboBox),
      value_(new QLineEdit) {
  const auto button = [this](const QString& text, const std::function<void()>& action) {
    auto* made = new QPushButton(text);
    made->setObjectName(text);
    connect(made, &QPushButton::clicked, this, [this, action] { controller_.report_errors(action); });
    return made;
  };
  list_->setObjectName("keys");
  list_->setToolTip(
      "Key frames. Between them the camera eases, and parameters change evenly. Double-click to go to one");
  list_->setMinimumHeight(2 * fontMetrics().height());
  connect(list_, &QListWidget::itemDoubleClicked, this, [this] { go_to_key(list_->currentRow()); });
  time_->setObjectName("key time");
  time_->setPlaceholderText("at time: now");
  parameter_->setObjectName("key parameter");
  parameter_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  value_->setObjectName("key value");
  value_->setPlaceholderText("value: as now");

  auto* grid = new QGridLayout(this);
  grid->setContentsMargins(4, 0, 4, 4);
  grid->addWidget(form_, 0, 0, 1, 3);
  grid->addWidget(list_, 1, 0, 1, 3);
  grid->addWidget(time_, 2, 0, 1, 2);
  grid->addWidget(button("Key the camera", [this] { key_camera(); }), 2, 2);
  grid->addWidget(parameter_, 3, 0);
  grid->addWidget(value_, 3, 1);
  grid->addWidget(button("Key the value", [this] { key_parameter(); }), 3, 2);
  grid->addWidget(button("Remove the key",
                         [this] {
                           const int row = list_->currentRow();
                           if (row >= 0 && row < std::ssize(controller_.view().keys))
                             document_.change_view("Remove " + list_->currentItem()->text(),
                                                   [&](View& view) { view.keys.erase(view.keys.begin() + row); });
                         }),
                  4, 0, 1, 2);
  grid->addWidget(button("Export the film...", on_export), 4, 2);
  grid->setRowStretch(0, 2);
  grid->setRowStretch(1, 1);
  grid->setColumnStretch(0, 3);
  grid->setColumnStretch(1, 2);
}

void FilmPanel::add_key(const Changes& values) {
  const double time = time_->text().isEmpty() ? controller_.status().clock.time()
                                              : typed_time(*controller_.status().scene->type, time_->text());
  if (controller_.view().keys.size() >= kMaxKeys)
    throw InputError("a film has at most " + std::to_string(kMaxKeys) + " keys");
  document_.change_view("Key " + describe({time, values}, ""), [&](View& view) {
    auto key = std::ranges::lower_bound(view.keys, time, {}, &KeyFrame::time);
    if (key == view.keys.end() || key->time != time) key = view.keys.insert(key, {time});
    std::erase_if(key->values, [&](const auto& old) {
      return std::ranges::count(values, old.first, &Changes::value_type::first) > 0;
    });
    key->values.insert(key->values.end(), values.begin(), values.end());
  });
}

void FilmPanel::key_camera() {
  const Settings& view = controller_.view().settings;
  Changes values;
  for (const Parameter& parameter : view.schema().parameters()) {
    if (parameter.group == "Camera") values.emplace_back("view." + parameter.key, view[parameter.key]);
  }
  add_key(values);
}

void FilmPanel::key_parameter() {
  const Settings& settings = *controller_.status().settings;
  const Parameter& parameter = settings.schema()[parameter_->currentText().toStdString()];
  const Value value =
      value_->text().isEmpty() ? settings[parameter.key] : parameter.parsed(with_decimal_point(value_->text()));
  add_key({{parameter.key, controller_.scene().checked_for_key(parameter.key, value)}});
}

void FilmPanel::go_to_key(int row) {
  View& view = controller_.view();
  if (row < 0 || row >= std::ssize(view.keys)) return;
  view.settings = view_in_film(view, view.keys[row].time, 0).settings;
  controller_.seek({.time = view.keys[row].time});
}

void FilmPanel::rebuild() {
  form_->build(controller_.view().film);
  parameter_->clear();
}

void FilmPanel::refresh() {
  const View& view = controller_.view();
  form_->display(view.film);
  const Settings& settings = *controller_.status().settings;
  QStringList keys;
  for (const Parameter& parameter : settings.schema().parameters()) {
    if (parameter.applies == Applies::Live && !parameter.is_text && !parameter.is_counter &&
        settings.is_active(parameter))
      keys << qt(parameter.key);
  }
  if (parameter_->count() == 0 || parameter_->property("keys") != keys) {
    parameter_->setProperty("keys", keys);
    parameter_->clear();
    parameter_->addItems(keys);
  }
  if (std::exchange(listed_, view.keys) == view.keys) return;
  list_->clear();
  for (const KeyFrame& key : view.keys) list_->addItem(describe(key, controller_.status().scene->type->time_unit));
}

}  // namespace dynascope
