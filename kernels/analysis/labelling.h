// The connected components of the cells beyond a threshold, numbered from 1 in the order of their first cells.
#pragma once

#include "kernels/analysis/label_kernels.h"

namespace dynascope::analysis {

class Labelling {
 public:
  explicit Labelling(Executor& executor);

  // Throws ResourceError if the cells fall into more than 2^31 runs.
  void label(const Scalars& scalars, Threshold threshold, Neighbourhood neighbourhood);

  [[nodiscard]] Index count() const { return roots_.count; }
  [[nodiscard]] Runs runs() const { return {cells_, bits_.data(), runs_.ends.data(), parents_.data()}; }
  [[nodiscard]] std::size_t bytes() const;
  // Writes a label for each cell, in the executor's memory.
  void write(int* labels) const;
  // Element i belongs to label i + 1.
  std::vector<Moments> moments();
  // The overlaps with an earlier labelling of the same grid, sorted by label.
  std::vector<Overlap> overlaps(const Labelling& earlier);

 private:
  Executor& executor_;
  Collector collector_;
  Int3 cells_;
  Int3 periodic_;
  Growing<Word> bits_;
  Rows<std::uint8_t> runs_;
  Growing<int> parents_;
  Growing<Root> roots_;
  Growing<Moments> moments_;
  Growing<Overlap> table_;
  Growing<Overlap> overlaps_;
};

// As MarkCells, with a warp's lanes on neighbouring cells.
void mark_cells_on_gpu(Executor& executor, const MarkCells& mark);

}  // namespace dynascope::analysis
