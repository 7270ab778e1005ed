#include "app/desktop/probes_panel.h"

#include <QInputDialog>

#include "app/desktop/qt_text.h"
#include "app/live/new_probe.h"
#include "sim/base/text.h"

namespace dynascope {

ProbesPanel::ProbesPanel(Controller& controller, Document& document, FrameSource frame)
    : ListPanel(controller, document, {"probe", &View::probes, "plotted", probe_types}, std::move(frame)),
      values_(new QLabel) {
  values_->setObjectName("probe values");
  values_->setTextFormat(Qt::RichText);
  values_->setWordWrap(true);
  values_->setMargin(4);
  values_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  insert_above_form(values_);
  add_button("Rename", [this](const Probe& probe) { rename(probe); });
}

void ProbesPanel::rename(const Probe& probe) {
  const QString name =
      QInputDialog::getText(this, "Rename the probe",
                            "Its name in the picture, on plots and in files:", QLineEdit::Normal, qt(probe.name))
          .trimmed();
  if (name.isEmpty() || name == qt(probe.name)) return;
  document_.change_view("Rename " + qt(probe.name), [&](View& view) {
    view.rename_probe(*controller_.status().scene->type, probe.name, name.toStdString());
  });
}

Probe ProbesPanel::make(const std::string& type) const {
  return new_probe(frame() != nullptr ? *frame() : Frame{controller_.status().scene->type}, controller_.view(), type);
}

void ProbesPanel::refresh() {
  ListPanel::refresh();
  if (!isVisible()) return;
  if (selected() == nullptr)
    return values_->setText(
        "Double-click the picture to drop a probe there, or to follow a grain or a vessel. The Probe menu draws lines "
        "and boxes.");
  const ProbeRecord* record = record_of(*controller_.status().results.probes, *selected());
  if (record == nullptr) return;
  std::vector<Derived> rows;
  for (std::size_t i = 0; i < record->values.size(); ++i) {
    const Quantity& column = record->columns[i];
    const bool is_shown =
        std::isfinite(record->values[i]) && (record->probe.type != "item" || i == record->main_column);
    if (is_shown) rows.push_back({column.label, format_number(record->values[i], 5) + " " + column.unit});
  }
  const double frequency = record->probe.settings.schema().has("spectrum") ? record->spectrum().frequency : kUndefined;
  if (std::isfinite(frequency))
    rows.push_back({"Frequency", format_frequency(frequency, *controller_.status().scene->type)});
  values_->setText(table_text(rows, record->problem.empty()
                                        ? std::vector<std::string>()
                                        : std::vector{as_sentence("It measures nothing: " + record->problem)}));
}

}  // namespace dynascope
