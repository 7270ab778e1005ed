#include "app/desktop/sweep_results.h"

#include <fmt/format.h>

#include <QComboBox>
#include <QListWidget>
#include <QSplitter>
#include <QVBoxLayout>

#include "app/desktop/qt_text.h"
#include "sim/base/text.h"
#include "sim/sweep/findings.h"
#include "sim/sweep/folder.h"
#include "sim/sweep/search.h"

namespace dynascope {
namespace {

using namespace sweep;

constexpr int kMaxPictures = 2000;
constexpr QSize kPicture(180, 120);

std::string caption_of(const Outcome& outcome) {
  std::string text;
  for (const auto& [key, value] : outcome.given.values)
    text += fmt::format(
        "{} {}\n", key,
        std::holds_alternative<double>(value) ? format_number(as_number(value)) : plain_text(value).substr(0, 20));
  if (outcome.given.values.empty()) text = fmt::format("seed {}\n", outcome.given.seed);
  return std::string(trimmed(text + (outcome.status == "done" ? "" : outcome.status)));
}

}  // namespace

SweepResults::SweepResults(Controller& controller, std::function<void(Case)> open)
    : open_(std::move(open)),
      measure_(new QComboBox),
      across_(new QComboBox),
      second_(new QComboBox),
      curves_(new ChartView(controller, nullptr, "sweep")),
      map_(new ChartView(controller, nullptr, "sweep map")),
      sheet_(new QListWidget),
      findings_(plain_label()) {
  auto* choices = new QHBoxLayout;
  for (const auto& [label, box] : {std::pair("Show", measure_), {"against", across_}, {"and", second_}}) {
    box->setObjectName("sweep " + QString(label).toLower());
    box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    choices->addWidget(new QLabel(label));
    choices->addWidget(box);
    connect(box, &QComboBox::activated, this, [this] { draw(); });
  }
  choices->addStretch();
  choices->addWidget(new QLabel("Click a point, a cell or a picture to open its case."));

  auto* plots = new QSplitter;
  for (ChartView* plot : {curves_, map_}) {
    plot->on_click = [this, plot](QPointF pixel) { open_nearest(*plot, pixel); };
    plots->addWidget(plot);
  }
  sheet_->setObjectName("contact sheet");
  sheet_->setViewMode(QListView::IconMode);
  sheet_->setMovement(QListView::Static);
  sheet_->setResizeMode(QListView::Adjust);
  sheet_->setIconSize(kPicture);
  sheet_->setSpacing(3);
  connect(sheet_, &QListWidget::itemClicked, this,
          [this](const QListWidgetItem* item) { open_(outcomes_.at(item->data(Qt::UserRole).toLongLong()).given); });
  findings_->setObjectName("sweep findings");
  findings_->setTextInteractionFlags(Qt::TextSelectableByMouse);

  auto* parts = new QSplitter(Qt::Vertical);
  parts->addWidget(plots);
  parts->addWidget(sheet_);
  parts->setSizes({1000, 1000});
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->addLayout(choices);
  column->addWidget(parts, 1);
  column->addWidget(findings_);
}

void SweepResults::begin(const Plan& plan, const Path& folder) {
  plan_ = std::make_unique<Plan>(plan);
  folder_ = folder;
  sheet_->clear();
  for (QComboBox* box : {measure_, across_, second_}) box->clear();
  for (const Quantity& each : plan.measures()) measure_->addItem(qt(each.label), qt(each.name));
  const std::vector<std::string>& plotted = plan.scene().view.plotted;
  if (!plotted.empty()) measure_->setCurrentIndex(std::max(measure_->findData(qt(plotted[0])), 0));
  if (plan.is_fit()) measure_->setCurrentIndex(measure_->findData(qt(plan.request().targets[0].metric)));
  for (const Factor& factor : plan.factors()) {
    across_->addItem(qt(factor.key));
    second_->addItem(qt(factor.key));
  }
  second_->addItem("nothing else");
  second_->setCurrentIndex(std::min(1, second_->count() - 1));
  curves_->display({}, {});
  map_->display({}, {});
  refresh();
}

void SweepResults::refresh() {
  outcomes_ = read_outcomes(folder_, *plan_);
  fill_sheet();
  draw();
}

Quantity SweepResults::measure() const { return plan_->measures().at(measure_->currentIndex()); }

void SweepResults::draw() {
  if (measure_->count() == 0) return;
  const Quantity shown = measure();
  const std::size_t across = std::max(across_->currentIndex(), 0);
  const std::size_t second = second_->currentIndex();
  const bool has_second = second < plan_->factors().size() && second != across;
  const auto show = [](ChartView& plot, Chart chart) {
    // The user's choice of axes outlasts new results.
    if (chart.across.name == plot.chart().across.name && chart.up.name == plot.chart().up.name)
      std::tie(chart.log_x, chart.log_y) = std::pair(plot.chart().log_x, plot.chart().log_y);
    plot.display(std::move(chart), {});
  };
  show(*curves_, curve_chart(*plan_, outcomes_, shown, across, has_second ? std::optional(second) : std::nullopt));
  map_->setVisible(has_second);
  if (has_second) show(*map_, heat_map(*plan_, outcomes_, shown, across, second));

  std::vector<std::string> sentences = findings_of(*plan_, outcomes_, {shown.name}).sentences;
  if (sentences.size() > 5) {
    sentences.erase(sentences.begin() + 4, sentences.end() - 1);
    sentences.emplace_back("The folder's tables have the rest.");
  }
  if (plan_->is_fit()) {
    Search search(*plan_);
    while (!search.cases().empty() && search.take(outcomes_)) {
    }
    if (search.generations() > 0) sentences.push_back(search.describe());
  }
  findings_->setText(qt(fmt::format("{}", fmt::join(sentences, "\n"))));
  findings_->setHidden(sentences.empty());
}

// In the order of the cases, which need not be the one in which they finish.
void SweepResults::fill_sheet() {
  int row = 0;
  for (const auto& [number, outcome] : outcomes_) {
    if (row == kMaxPictures) break;
    if (!plan_->is_pictured(outcome.given) && outcome.status == "done") continue;
    if (row == sheet_->count() || sheet_->item(row)->data(Qt::UserRole).toLongLong() != number) {
      QPixmap picture(qt(case_folder(folder_, number) += ".png"));
      if (picture.isNull()) {
        picture = QPixmap(kPicture);
        picture.fill(outcome.status == "done" ? QColor(0x14, 0x18, 0x22) : QColor(0x5a, 0x26, 0x30));
      }
      auto* item = new QListWidgetItem(picture, qt(caption_of(outcome)));
      item->setData(Qt::UserRole, QVariant::fromValue<qlonglong>(number));
      item->setToolTip(tooltip_text(fmt::format("Case {}, seed {}\n{}", number, outcome.given.seed, outcome.message)));
      sheet_->insertItem(row, item);
    }
    ++row;
  }
  while (sheet_->count() > row) delete sheet_->item(row);
}

void SweepResults::open_nearest(const ChartView& plot, QPointF pixel) const {
  if (!plan_ || measure_->count() == 0) return;
  const std::string name = measure().name;
  const Outcome* nearest = nullptr;
  double least = HUGE_VAL;
  for (const auto& [number, outcome] : outcomes_) {
    const auto along = [&given = outcome.given, this](const QComboBox* factor) {
      return position_of(*plan_, given, std::max(factor->currentIndex(), 0));
    };
    const double gap =
        QLineF(pixel, plot.pixel_of(along(across_), &plot == map_ ? along(second_) : outcome.measure(name))).length();
    if (gap < least) std::tie(least, nearest) = std::pair(gap, &outcome);
  }
  if (nearest != nullptr) open_(nearest->given);
}

}  // namespace dynascope
