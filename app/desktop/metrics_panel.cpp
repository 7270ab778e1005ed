#include "app/desktop/metrics_panel.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <algorithm>

#include "app/desktop/qt_text.h"
#include "sim/io/text.h"

namespace dynascope {

MetricsPanel::MetricsPanel(Controller& controller, Document& document)
    : Panel(controller, document), table_(new QTreeWidget), plot_(new Plot) {
  table_->setObjectName("metrics");
  table_->setColumnCount(2);
  table_->setHeaderHidden(true);
  table_->setRootIsDecorated(false);
  table_->setFrameShape(QFrame::NoFrame);
  table_->setSelectionMode(QAbstractItemView::NoSelection);
  table_->setFixedWidth(fontMetrics().averageCharWidth() * 47);
  table_->header()->setStretchLastSection(false);
  table_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  table_->setColumnWidth(1, fontMetrics().horizontalAdvance("0.000000 J/m³") + 8);
  table_->setMinimumHeight(60);
  connect(table_, &QTreeWidget::itemChanged, this, [this](QTreeWidgetItem* item) {
    std::vector<std::string>& plotted = controller_.view().plotted;
    const std::string& name = controller_.status().scene->type->metrics[table_->indexOfTopLevelItem(item)].name;
    std::erase(plotted, name);
    if (item->checkState(0) == Qt::Checked) plotted.push_back(name);
  });
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  row->addWidget(table_);
  row->addWidget(plot_, 1);
}

void MetricsPanel::rebuild() {
  const QSignalBlocker quiet(table_);
  table_->clear();
  for (const Quantity& metric : controller_.status().scene->type->metrics) {
    auto* item = new QTreeWidgetItem(table_, {qt(metric.label)});
    item->setToolTip(0, qt(metric.name) + ": tick to plot");
    item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
    item->setCheckState(0,
                        std::ranges::count(controller_.view().plotted, metric.name) > 0 ? Qt::Checked : Qt::Unchecked);
  }
}

void MetricsPanel::refresh() {
  const SessionStatus& status = controller_.status();
  const std::vector<Quantity>& metrics = status.scene->type->metrics;
  const QSignalBlocker quiet(table_);
  std::vector<std::size_t> plotted;
  for (std::size_t i = 0; i < metrics.size() && !status.series->empty(); ++i) {
    QTreeWidgetItem* item = table_->topLevelItem(static_cast<int>(i));
    const double value = status.series->back().metrics[i];
    item->setText(
        1, qt(format_number(value) + (std::isfinite(value) && !metrics[i].unit.empty() ? " " + metrics[i].unit : "")));
    if (item->checkState(0) == Qt::Checked) plotted.push_back(i);
  }
  plot_->display(*status.scene->type, status.series, plotted, status.references);
}

}  // namespace dynascope
