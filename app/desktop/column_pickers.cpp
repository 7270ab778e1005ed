#include "app/desktop/column_pickers.h"

#include <fmt/format.h>

#include <QBoxLayout>

#include "sim/base/text.h"
#include "sim/formats/table/axis_names.h"

namespace dynascope {

ColumnPickers::ColumnPickers(std::vector<std::string> names, std::function<void(const std::string&)> on_pick)
    : names_(std::move(names)), on_pick_(std::move(on_pick)) {
  for (const std::string& name : names_) choices_.push_back(fmt::format("{}: {}", choices_.size(), plain_text(name)));
  auto* rows = new QVBoxLayout(this);
  rows->setContentsMargins(0, 0, 0, 0);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Parameter column{.key = fmt::format("{} column", "xyz"[axis]),
                           .label = fmt::format("{} is in column", "xyz"[axis]),
                           .initial = choices_[0],
                           .applies = Applies::Live,
                           .help = "Counted from the left.",
                           .choices = choices_};
    const auto on_change = [this, axis](const std::string&, const Value& value) {
      pick(axis, std::get<std::string>(value));
    };
    rows->addWidget(editors_[axis] = new ParameterEditor(column, choices_[0], {on_change}));
  }
}

void ColumnPickers::display(const std::vector<std::size_t>& axes) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    picked_[axis] = axis < axes.size() && axes[axis] < names_.size() ? axes[axis] + 1 : 0;
    editors_[axis]->display(choices_[picked_[axis]]);
  }
}

void ColumnPickers::pick(std::size_t axis, const std::string& choice) {
  picked_[axis] = std::ranges::find(choices_, choice) - choices_.begin();
  const auto [x, y, z] = picked_;
  if (x == 0 || y == 0 || x == y || x == z || y == z) return on_pick_("");
  on_pick_(columns_with_axes(names_, z == 0 ? std::vector{x - 1, y - 1} : std::vector{x - 1, y - 1, z - 1}));
}

}  // namespace dynascope
