// Sets a sweep up: the parameters and their values, the seeds, the end and any target.
#pragma once

#include <QWidget>
#include <functional>

#include "sim/sweep/plan.h"

class QComboBox;
class QLineEdit;
class QSpinBox;
class QVBoxLayout;

namespace dynascope {

class SweepForm : public QWidget {
 public:
  explicit SweepForm(std::function<void()> on_change);

  // Offers this scene's parameters. Rows that still apply are kept.
  void offer(const Scene& scene);
  // Sets it up as `dynascope converge`. Throws InputError.
  void study_grid(Scene scene);
  void show_plan(const sweep::Plan& plan, const Path& folder);

  // Throws InputError.
  [[nodiscard]] sweep::Plan plan_for(Scene scene) const;
  // The same, as arguments of `dynascope sweep`.
  [[nodiscard]] QStringList arguments() const;

 private:
  struct Row {
    QComboBox* key;
    QLineEdit* values;
  };

  // Leaves one empty row at the end.
  void add_row();
  void fill(QComboBox& keys) const;
  // Each is "KEY=VALUES".
  void show_varied(const std::vector<std::string>& vary);
  [[nodiscard]] std::vector<std::string> varied() const;
  [[nodiscard]] QStringList targets() const;

  std::function<void()> on_change_;
  Settings parameters_;
  const SimulationType* type_ = nullptr;
  sweep::Request opened_;  // for the size of its search, which has no field
  std::vector<Row> rows_;
  QVBoxLayout* list_;
  QSpinBox* seeds_;
  QSpinBox* samples_;
  QLineEdit* until_;
  QLineEdit* target_;
};

}  // namespace dynascope
