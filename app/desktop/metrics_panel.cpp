#include "app/desktop/metrics_panel.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <algorithm>

#include <QApplication>
#include <QScrollArea>
#include <QSplitter>
#include "app/desktop/qt_text.h"
#include "sim/base/text.h"

namespace dynascope {

MetricsPanel::MetricsPanel(Controller& controller, Document& document,
                           std::function<std::vector<BranchResults>()> branches)
    : Panel(controller, document), branches_(std::move(branches)), table_(new QTreeWidget), plots_(new QHBoxLayout) {
  table_->setObjectName("metrics");
  table_->setColumnCount(2);
  table_->setHeaderHidden(true);
  table_->setRootIsDecorated(false);
  table_->setFrameShape(QFrame::NoFrame);
  table_->setSelectionMode(QAbstractItemView::NoSelection);

  table_->header()->setStretchLastSection(false);
  table_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  table_->setColumnWidth(1, fontMetrics().horizontalAdvance("-0.000e-00 m³/s") + 8);
  table_->setWordWrap(true);
  table_->setTextElideMode(Qt::ElideNone);
  table_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
  table_->setMinimumHeight(60);
  connect(table_, &QTreeWidget::itemChanged, this, [this](QTreeWidgetItem* item) {
    std::vector<std::string>& plotted = controller_.view().plotted;
    const std::string& name = controller_.status().scene->type->metrics[table_->indexOfTopLevelItem(item)].name;
    std::erase(plotted, name);
    if (item->checkState(0) == Qt::Checked) plotted.push_back(name);
  });
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(0, 0, 0, 0);
  auto* strip = new QWidget;
  strip->setLayout(plots_);
  plots_->setContentsMargins(0, 0, 0, 0);
  plots_->setSpacing(0);
  auto* area = new QScrollArea;
  area->setWidgetResizable(true);
  area->setFrameShape(QFrame::NoFrame);
  area->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  area->setWidget(strip);
  auto* splitter = new QSplitter;
  splitter->addWidget(table_);
  splitter->addWidget(area);
  splitter->setStretchFactor(1, 1);
  splitter->setSizes({fontMetrics().averageCharWidth() * 42, 1});
  row->addWidget(splitter);
}

void MetricsPanel::rebuild() {
  const QSignalBlocker quiet(table_);
  table_->clear();
  int widest = 0;
  for (const Quantity& metric : controller_.status().scene->type->metrics) {
    auto* item = new QTreeWidgetItem(table_, {qt(metric.label)});
    item->setToolTip(0, qt(metric.name) + ": tick to plot");
    item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
    item->setCheckState(0,
                        std::ranges::count(controller_.view().plotted, metric.name) > 0 ? Qt::Checked : Qt::Unchecked);
    item->setHidden(item->checkState(0) == Qt::Unchecked);
    widest = std::max(widest, fontMetrics().horizontalAdvance(item->text(0)));
  }
  table_->setMinimumWidth(std::min(widest, 34 * fontMetrics().averageCharWidth()) + table_->columnWidth(1) + 50);
}

void MetricsPanel::refresh() {
  const SessionStatus& status = controller_.status();
  const std::vector<Quantity>& metrics = status.scene->type->metrics;
  const QSignalBlocker quiet(table_);
  for (int i = 0; i < std::min<Index>(std::ssize(status.metrics), table_->topLevelItemCount()); ++i) {
    const double value = status.metrics[i];
    // One that has never had a value does not apply to this scene.
    if (std::isfinite(value)) table_->topLevelItem(i)->setHidden(false);
    table_->topLevelItem(i)->setText(
        1, qt(format_number(value) + (std::isfinite(value) && !metrics[i].unit.empty() ? " " + metrics[i].unit : "")));
  }
  refresh_plots();
}

void MetricsPanel::refresh_plots() {
  const SessionStatus& status = controller_.status();
  const View& view = controller_.view();
  const std::vector<BranchResults> branches = branches_();
  if (branches == shown_ && std::tie(view.plotted, view.probes, view.plots) ==
                                std::tie(shown_view_.plotted, shown_view_.probes, shown_view_.plots))
    return;
  std::vector<Chart> charts = charts_of(*status.scene->type, view, branches, status.references);
  const auto is_gone = [&](const auto& entry) { return std::ranges::count(charts, entry.first, &Chart::name) == 0; };
  // A plot must outlive a dialog that it has opened.
  if (QApplication::activeModalWidget() != nullptr && std::ranges::any_of(views_, is_gone)) return;
  shown_ = branches;
  shown_view_ = view;
  for (const auto& entry : views_) {
    if (is_gone(entry)) delete entry.second;
  }
  std::erase_if(views_, is_gone);
  for (int place = 0; Chart & chart : charts) {
    ChartView*& plot = views_[chart.name];
    if (plot == nullptr) plots_->insertWidget(place, plot = new ChartView(controller_, &document_, chart.name), 1);
    plot->display(std::move(chart),
                  status.clock.step < status.furthest_step ? std::optional(status.clock.time()) : std::nullopt);
    ++place;
  }
}

}  // namespace dynascope
