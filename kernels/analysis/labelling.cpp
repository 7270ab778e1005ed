#include "kernels/analysis/labelling.h"

#include <bit>
#include <limits>

#include "kernels/core/error.h"

namespace dynascope::analysis {
namespace {

void mark_cells(Executor& executor, const MarkCells& mark) {
  if constexpr (kCudaBuilt) {
    if (executor.on_gpu()) return mark_cells_on_gpu(executor, mark);
  }
  for_each_cell(executor, words_for(mark.scalars.points), mark);
}

}  // namespace

Labelling::Labelling(Executor& executor)
    : executor_(executor),
      collector_(executor),
      bits_(executor),
      runs_(executor, 3),
      parents_(executor),
      roots_(executor),
      moments_(executor),
      table_(executor),
      overlaps_(executor) {}

void Labelling::label(const Scalars& scalars, Threshold threshold, Neighbourhood neighbourhood) {
  cells_ = scalars.points;
  for (int axis = 0; axis < 3; ++axis)
    neighbourhood.periodic[axis] = cells_[axis] > 1 ? neighbourhood.periodic[axis] : 0;
  periodic_ = neighbourhood.periodic;
  const Index words = cell_count(words_for(cells_));
  mark_cells(executor_, {scalars, threshold, bits_.resize(words)});
  collector_.collect(words, EmitRuns{bits_.data()}, runs_);
  const Index nodes = runs_.items.count;
  if (nodes > std::numeric_limits<int>::max())
    throw ResourceError("the field is too finely broken up to label. Move the threshold, or lower the resolution");
  for_each(executor_, nodes, graph::MakeSets{parents_.resize(nodes)});
  for_each_cell(executor_, words_for(cells_), JoinRuns{runs(), neighbourhood});
  for_each(executor_, nodes, graph::CompressPaths{parents_.data()});
  collector_.collect(words, EmitRoots{runs()}, roots_);
  for_each(executor_, count(), NumberRoots{roots_.data(), parents_.data()});
}

std::size_t Labelling::bytes() const {
  return bits_.buffer.bytes() + 2 * runs_.ends.buffer.bytes() + runs_.items.buffer.bytes() + parents_.buffer.bytes() +
         roots_.buffer.bytes() + moments_.buffer.bytes() + table_.buffer.bytes() + overlaps_.buffer.bytes();
}

void Labelling::write(int* labels) const { for_each_cell(executor_, cells_, WriteLabels{runs(), labels}); }

std::vector<Moments> Labelling::moments() {
  for_each_cell(executor_, words_for(cells_), AddMoments{runs(), roots_.data(), periodic_, moments_.cleared(count())});
  return moments_.to_host();
}

std::vector<Overlap> Labelling::overlaps(const Labelling& earlier) {
  auto size = static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(2 * (count() + earlier.count()) + 64)));
  for (;; size *= 4) {
    for_each(executor_, bits_.count, AddOverlaps{earlier.runs(), runs(), table_.cleared(size + 1), size});
    if (downloaded(executor_, table_.data() + size, 1)[0].cells == 0) break;
  }
  collector_.collect(size, EmitOverlaps{table_.data()}, overlaps_);
  std::vector<Overlap> found = overlaps_.to_host();
  std::ranges::sort(found, {}, &Overlap::labels);
  return found;
}

}  // namespace dynascope::analysis
