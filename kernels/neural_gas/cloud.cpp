#include "kernels/neural_gas/cloud.h"

namespace dynascope::neural_gas {

void Cloud::assign(std::span<const Point> points) {
  points_.assign(points);
  count_ = std::ssize(points);
  sort();
}

void Cloud::generate(const Generator& generator, Index count) {
  points_.reserve_uninitialised(count);
  count_ = count;
  for_each(executor_, count, GeneratePoints{generator, points_.data()});
  sort();
}

void Cloud::sort() {
  if (!sort_buffers_) sort_buffers_.emplace(SortBuffers{Sorter(executor_), Buffer<Point>(executor_)});
  for (Index first = 0; first < count_; first += kPart) {
    const Index count = std::min(kPart, count_ - first);
    Point* points = points_.data() + first;
    sort_buffers_->copies.reserve_uninitialised(count);
    for_each(executor_, count, KeyPoints{points, sort_buffers_->copies.data(), sort_buffers_->sorter.prepare(count)});
    for_each(
        executor_, count,
        GatherPoints{sort_buffers_->copies.data(), sort_buffers_->sorter.sort(3 * KeyPoints::kBits).values, points});
  }
  if (changes_often_) return;
  executor_.wait();
  sort_buffers_.reset();
}

}  // namespace dynascope::neural_gas
