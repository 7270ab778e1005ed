#include "app/desktop/parameters_panel.h"

#include <fmt/format.h>

#include <QSplitter>

#include "app/desktop/theme.h"

namespace dynascope {

ParametersPanel::ParametersPanel(Controller& controller, Document& document)
    : Panel(controller, document),
      description_(plain_label()),
      search_(new QLineEdit),
      quality_(new QComboBox),
      form_(
          new SettingsForm({[this](const std::string& key, const Value& value) { document_.set_parameter(key, value); },
                            [this](const std::string& message) { controller_.on_error(message); }})),
      warnings_(new Banner("warnings", Banner::Kind::Warning, document, Qt::Vertical)),
      derived_(new QLabel) {
  form_->is_main = [this](const Parameter& parameter, const Schema& schema) { return is_main(parameter, schema); };
  description_->setForegroundRole(QPalette::PlaceholderText);
  search_->setObjectName("setting search");
  search_->setPlaceholderText("Find a setting");
  search_->setClearButtonEnabled(true);
  search_->addAction(icon("search"), QLineEdit::LeadingPosition);
  connect(search_, &QLineEdit::textChanged, this, [this](const QString& words) { form_->search(words); });
  quality_->setObjectName("quality");
  quality_->setAccessibleName("Quality");
  quality_->setPlaceholderText("custom");
  quality_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  quality_->setToolTip("Trades speed for detail. Changing it restarts the run.");
  connect(quality_, &QComboBox::textActivated, this,
          [this](const QString& name) { document_.set_quality(name.toStdString()); });
  auto* quality_label = new QLabel("Quality");
  quality_label->setObjectName("quality label");
  auto* top = new QHBoxLayout;
  top->setContentsMargins(6, 4, 4, 0);
  top->addWidget(search_, 1);
  top->addWidget(quality_label);
  top->addWidget(quality_);

  derived_->setObjectName("derived");
  derived_->setTextFormat(Qt::RichText);
  derived_->setWordWrap(true);
  derived_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  auto* notes = new QWidget;
  auto* rows = new QVBoxLayout(notes);
  rows->setContentsMargins(6, 4, 4, 4);
  for (QWidget* widget : std::initializer_list<QWidget*>{warnings_, description_, derived_}) rows->addWidget(widget);
  rows->addStretch();
  auto* area = new QScrollArea;
  area->setWidgetResizable(true);
  area->setWidget(notes);
  area->setMinimumHeight(24);

  auto* splitter = new QSplitter(Qt::Vertical);
  splitter->addWidget(form_);
  splitter->addWidget(area);
  splitter->setSizes({4500, 2000});
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(2);
  column->addLayout(top);
  column->addWidget(splitter, 1);
}

bool ParametersPanel::is_main(const Parameter& parameter, const Schema& schema) const {
  if (parameter.is_declared || std::ranges::count(controller_.view().pinned, parameter.key) > 0) return true;
  const Object* object = schema.find_object(parameter.object);
  const auto& main_keys = find_simulation(controller_.status().scene->type->name).guide.main_keys;
  const auto listed = main_keys.find(object != nullptr ? object->role->name : "");
  if (listed == main_keys.end()) return !schema.is_role_key(parameter.key);
  return std::ranges::count(listed->second, parameter.key.substr(object != nullptr ? object->name.size() + 1 : 0)) > 0;
}

void ParametersPanel::rebuild() {
  const Scene& scene = *controller_.status().scene;
  description_->setText(
      qt((scene.input ? "Input: " + scene.input->path.filename().string() + "\n" : "") + scene.description));
  quality_->clear();
  for (const Quality& quality : scene.qualities) quality_->addItem(qt(quality.name));
  for (QWidget* widget : std::initializer_list<QWidget*>{quality_, findChild<QLabel*>("quality label")})
    widget->setHidden(scene.qualities.empty());
  form_->build(scene.parameters, scene.input ? scene.type->input.replaced_key : "");
}

void ParametersPanel::reveal(const std::string& key) {
  const Schema& schema = controller_.status().settings->schema();
  if (!schema.has(key)) return;
  search_->clear();
  form_->show_object(controller_.selected = schema[key].object);
  form_->reveal(key);
}

void ParametersPanel::begin_search() {
  search_->setFocus();
  search_->selectAll();
}

void ParametersPanel::refresh() {
  const SessionStatus& status = controller_.status();
  warnings_->announce(fmt::to_string(fmt::join(status.warnings, "\n")));
  std::vector<std::string> marked = marked_;
  std::ranges::copy(warnings_->keys(), std::back_inserter(marked));
  form_->mark(marked);
  form_->show_object(controller_.selected);
  // While a change is on its way to the solver, the form is ahead of the run.
  if (!controller_.is_busy()) {
    form_->display(*status.settings);
    quality_->setCurrentIndex(quality_->findText(qt(status.scene->quality_of(*status.settings))));
  }
  for (const auto& [key, value] : status.chosen) {
    if (ParameterEditor* editor = form_->editor_of(key)) editor->show_chosen(as_number(value));
  }
  for (const auto& [key, choices] : status.choices) {
    if (ParameterEditor* editor = form_->editor_of(key)) editor->offer(choices);
  }
  derived_->setText(table_text(status.derived));
}

}  // namespace dynascope
