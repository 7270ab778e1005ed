// A byte for each point of a simulation's fields: 1 where measures must leave the point out.
#pragma once

#include "kernels/analysis/scalars.h"
#include "sim/base/outputs.h"

namespace dynascope {

class CellMask {
 public:
  explicit CellMask(Executor& executor) : executor_(executor), marks_(executor) {}

  // Marks the points where a field has this value.
  void mark(const FieldView& field, float value) {
    marks_.reserve_uninitialised(cell_count(field.grid.points));
    for_each(executor_, cell_count(field.grid.points), analysis::MarkEqual{field.samples.values, value, marks_.data()});
  }
  // Null until then.
  [[nodiscard]] const std::uint8_t* data() const { return marks_.data(); }

 private:
  Executor& executor_;
  Buffer<std::uint8_t> marks_;
};

}  // namespace dynascope
