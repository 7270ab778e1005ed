#include "app/desktop/parameters_panel.h"

#include <QFormLayout>
#include <QSplitter>

#include "app/desktop/qt_text.h"

namespace dynascope {
namespace {

QWidget* scrolling(QWidget* contents) {
  auto* area = new QScrollArea;
  area->setWidgetResizable(true);
  area->setFrameShape(QFrame::NoFrame);
  area->setWidget(contents);
  area->setMinimumHeight(24);
  return area;
}

}  // namespace

ParametersPanel::ParametersPanel(Controller& controller, Document& document)
    : Panel(controller, document),
      description_(plain_label()),
      quality_(new QComboBox),
      form_(
          new SettingsForm({[this](const std::string& key, const Value& value) { document_.set_parameter(key, value); },
                            [this](const std::string& message) { controller_.on_error(message); }})),
      objects_(new ObjectBar(document, [this](const std::string& name) { form_->show_object(name); })),
      objects_label_(new QLabel("Objects")),
      derived_(new QLabel) {
  description_->setForegroundRole(QPalette::PlaceholderText);
  quality_->setObjectName("quality");
  quality_->setPlaceholderText("custom");
  quality_->setToolTip("Trades speed for detail. Changing it restarts the run.");
  connect(quality_, &QComboBox::textActivated, this,
          [this](const QString& name) { document_.set_quality(name.toStdString()); });
  auto* top = new QWidget;
  auto* rows = new QFormLayout(top);
  rows->setContentsMargins(8, 6, 8, 2);
  rows->addRow("Quality", quality_);
  rows->addRow(objects_label_, objects_);
  rows->addRow(description_);

  derived_->setObjectName("derived");
  derived_->setTextFormat(Qt::RichText);
  derived_->setWordWrap(true);
  derived_->setMargin(6);
  derived_->setAlignment(Qt::AlignTop);
  derived_->setTextInteractionFlags(Qt::TextSelectableByMouse);

  auto* splitter = new QSplitter(Qt::Vertical);
  splitter->addWidget(scrolling(top));
  splitter->addWidget(form_);
  splitter->addWidget(scrolling(derived_));
  splitter->setSizes({1300, 4200, 2000});
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->addWidget(splitter);
}

void ParametersPanel::rebuild() {
  const Scene& scene = *controller_.status().scene;
  description_->setText(
      qt((scene.input ? "Input: " + scene.input->path.filename().string() + "\n" : "") + scene.description));
  quality_->clear();
  for (const Quality& quality : scene.qualities) quality_->addItem(qt(quality.name));
  quality_->setEnabled(!scene.qualities.empty());
  form_->build(scene.parameters, scene.input ? scene.type->input.replaced_key : "");
}

void ParametersPanel::refresh() {
  const SessionStatus& status = controller_.status();
  // While a change is on its way to the solver, the form is ahead of the run.
  if (!controller_.is_busy()) {
    form_->display(*status.settings);
    const bool takes_objects = objects_->display(*status.settings);
    objects_->setVisible(takes_objects);
    objects_label_->setVisible(takes_objects);
    quality_->setCurrentIndex(quality_->findText(qt(status.scene->quality_of(*status.settings))));
  }
  derived_->setText(table_text(status.warnings, status.derived));
}

}  // namespace dynascope
