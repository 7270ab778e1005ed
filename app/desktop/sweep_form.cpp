#include "app/desktop/sweep_form.h"

#include <fmt/format.h>

#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QRegularExpression>
#include <QSpinBox>

#include "app/desktop/qt_text.h"
#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/sweep/folder.h"
#include "sim/sweep/grid_study.h"

namespace dynascope {
namespace {

// Every choice, or a few numbers round the present one.
std::string suggested_values(const Parameter& parameter, const Value& now) {
  if (!parameter.choices.empty()) return fmt::format("{}", fmt::join(parameter.choices, ","));
  if (std::holds_alternative<bool>(now)) return "false,true";
  if (!std::holds_alternative<double>(now) && !std::holds_alternative<Index>(now)) return to_toml(now);
  const double number = as_number(now);
  const double reach = number != 0              ? std::abs(number) / 2
                       : parameter.has_slider() ? parameter.slider_number(0.25) - parameter.slider_number(0)
                                                : 1;
  const auto end = [&](double value) {
    value = std::clamp(value, parameter.low, parameter.high);
    return std::holds_alternative<Index>(now) ? std::to_string(std::llround(value)) : format_number(value, 6);
  };
  return fmt::format("{}:{}:{}", end(number - reach), end(number + reach), std::holds_alternative<Index>(now) ? 3 : 5);
}

}  // namespace

SweepForm::SweepForm(std::function<void()> on_change)
    : on_change_(std::move(on_change)),
      list_(new QVBoxLayout),
      seeds_(new QSpinBox),
      samples_(new QSpinBox),
      until_(new QLineEdit),
      target_(new QLineEdit) {
  auto* form = new QFormLayout(this);
  form->setContentsMargins({});
  form->addRow(list_);
  form->addRow(
      plain_label("Values are A,B,C or FROM:TO:COUNT. FROM:TO alone is sampled or fitted. A range may end in :log."));
  const auto add = [&](const QString& label, QWidget* field, const QString& help) {
    field->setObjectName("sweep " + label.toLower());
    field->setToolTip(help);
    form->addRow(label, field);
  };
  seeds_->setRange(1, sweep::kMaxCases);
  samples_->setRange(0, sweep::kMaxCases);
  samples_->setSpecialValueText("none");
  target_->setPlaceholderText("METRIC=VALUE or METRIC=FILE.csv");
  add("Seeds", seeds_, "Each case is repeated with this many seeds, which gives the curves their bands");
  add("Samples", samples_, "The points of a Latin hypercube over the ranges that have no count");
  add("Until", until_, "The simulated time at which each case ends");
  add("Fit to", target_,
      "Searches the ranges for the values that give this result, or this curve over time. Put ; between several");
  for (const QSpinBox* box : {seeds_, samples_}) connect(box, &QSpinBox::valueChanged, this, on_change_);
  for (const QLineEdit* line : {until_, target_}) connect(line, &QLineEdit::textChanged, this, on_change_);
}

void SweepForm::fill(QComboBox& keys) const {
  const QSignalBlocker quiet(keys);
  const QString chosen = keys.currentData().toString();
  keys.clear();
  keys.addItem("Vary…", "");
  for (const Parameter& parameter : parameters_.schema().parameters()) {
    if ((!parameters_.is_active(parameter) && qt(parameter.key) != chosen) || parameter.is_text || parameter.is_counter)
      continue;
    keys.addItem(qt(parameter.key), qt(parameter.key));
    keys.setItemData(keys.count() - 1, tooltip_text(parameter.label + ". " + parameter.tooltip()), Qt::ToolTipRole);
  }
  keys.setCurrentIndex(std::max(keys.findData(chosen), 0));
}

void SweepForm::add_row() {
  if (!rows_.empty() && rows_.back().key->currentIndex() == 0) return;
  const Row row = rows_.emplace_back(Row{new QComboBox, new QLineEdit});
  row.key->setObjectName(QString("sweep key %1").arg(rows_.size()));
  row.key->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  row.values->setObjectName(QString("sweep values %1").arg(rows_.size()));
  row.values->setAccessibleName("Values");
  fill(*row.key);
  auto* line = new QHBoxLayout;
  line->addWidget(row.key, 1);
  line->addWidget(row.values, 1);
  list_->addLayout(line);
  connect(row.values, &QLineEdit::textChanged, this, on_change_);
  connect(row.key, &QComboBox::currentIndexChanged, this, [this, row] {
    const std::string key = row.key->currentData().toString().toStdString();
    row.values->setText(key.empty() ? "" : qt(suggested_values(parameters_.schema()[key], parameters_[key])));
    add_row();
    on_change_();
  });
}

void SweepForm::offer(const Scene& scene) {
  if (std::exchange(type_, scene.type) == scene.type && parameters_ == scene.parameters) return;
  parameters_ = scene.parameters;
  until_->setPlaceholderText(scene.end.time       ? qt(format_number(*scene.end.time) + " " + scene.type->time_unit)
                             : scene.end.is_set() ? "the scene's end"
                                                  : "");
  for (const Row& row : rows_) {
    fill(*row.key);
    if (row.key->currentIndex() == 0) row.values->clear();
  }
  add_row();
}

void SweepForm::show_varied(const std::vector<std::string>& vary) {
  for (const Row& row : rows_) row.key->setCurrentIndex(0);
  for (std::size_t i = 0; i < vary.size(); ++i) {
    const Row row = rows_[i];
    const QString key = qt(vary[i]).section('=', 0, 0).trimmed();
    if (row.key->findData(key) < 0) row.key->addItem(key, key);
    row.key->setCurrentIndex(row.key->findData(key));
    row.values->setText(qt(vary[i]).section('=', 1));
  }
}

void SweepForm::study_grid(Scene scene) {
  offer(scene);
  if (!until_->text().trimmed().isEmpty()) scene.end = {.time = typed_time(*scene.type, until_->text())};
  show_varied(sweep::grid_study(scene));
  samples_->setValue(0);
  target_->clear();
}

void SweepForm::show_plan(const sweep::Plan& plan, const Path& folder) {
  offer(plan.scene());
  show_varied(plan.request().vary);
  seeds_->setValue(static_cast<int>(plan.request().seeds));
  samples_->setValue(static_cast<int>(plan.request().samples));
  until_->clear();
  target_->clear();
  opened_ = plan.request();
  QStringList texts;
  for (const sweep::Target& target : opened_.targets)
    texts << qt(target.metric + "=" +
                (target.curve.empty() ? to_toml(target.value) : sweep::target_file(folder, target).string()));
  target_->setText(texts.join("; "));
}

QStringList SweepForm::targets() const {
  // A semicolon that no name follows belongs to a file's name.
  return target_->text().trimmed().split(QRegularExpression(R"(\s*;\s*(?=[\w.-]+\s*=))"), Qt::SkipEmptyParts);
}

std::vector<std::string> SweepForm::varied() const {
  std::vector<std::string> texts;
  for (const Row& row : rows_) {
    if (row.key->currentIndex() > 0) texts.push_back((row.key->currentText() + "=" + row.values->text()).toStdString());
  }
  return texts;
}

sweep::Plan SweepForm::plan_for(Scene scene) const {
  sweep::Request request{varied(), samples_->value(), seeds_->value(), {}, opened_.population, opened_.generations};
  for (const QString& text : targets()) request.targets.push_back(sweep::parse_target(text.toStdString(), *scene.type));
  if (!until_->text().trimmed().isEmpty()) scene.end = {.time = typed_time(*scene.type, until_->text())};
  if (request.vary.empty() && request.seeds == 1) throw InputError("Choose a parameter to vary, or several seeds");
  if (!scene.end.is_set() && request.targets.empty())
    throw InputError("This scene never ends. Give a time under Until");
  return {std::move(scene), std::move(request)};
}

QStringList SweepForm::arguments() const {
  QStringList words{"--seeds", QString::number(seeds_->value()), "--generations", QString::number(opened_.generations)};
  if (opened_.population > 0) words << "--population" << QString::number(opened_.population);
  for (const std::string& text : varied()) words << "--vary" << qt(text);
  if (samples_->value() > 0) words << "--samples" << QString::number(samples_->value());
  for (const QString& text : targets()) words << "--target" << text;
  return words;
}

}  // namespace dynascope
