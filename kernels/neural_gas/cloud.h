// The input points in Morton order, so that signals can be sampled evenly and neighbouring threads share cache lines.
#pragma once

#include <optional>
#include <span>

#include "kernels/core/sort.h"
#include "kernels/neural_gas/shapes.h"

namespace dynascope::neural_gas {

struct KeyPoints {
  static constexpr int kBits = 13;
  const Point* points;
  Point* copies;
  KeyedValues out;

  HOST_DEVICE void operator()(Index i) const {
    constexpr Quantiser kQuantiser{(1U << kBits) / (2 * Quantiser::kReach), kBits};
    copies[i] = points[i];
    out.keys[i] = morton_code(kQuantiser(points[i].position));
    out.values[i] = static_cast<int>(i);
  }
};

struct GatherPoints {
  const Point* from;
  const int* order;
  Point* to;

  HOST_DEVICE void operator()(Index i) const { to[i] = from[order[i]]; }
};

class Cloud {
 public:
  // A large cloud is sorted in parts, to spare memory.
  static constexpr Index kPart = 4'000'000;
  static double bytes_for(double points) {
    return points * sizeof(Point) + std::min<double>(points, kPart) * (sizeof(Point) + Sorter::kBytesPerItem);
  }

  // With `changes_often`, the sorting buffers are kept between frames.
  Cloud(Executor& executor, bool changes_often)
      : executor_(executor), changes_often_(changes_often), points_(executor) {}

  void assign(std::span<const Point> points);
  void generate(const Generator& generator, Index count);
  [[nodiscard]] CloudView view() const { return {points_.data(), count_}; }

 private:
  struct SortBuffers {
    Sorter sorter;
    Buffer<Point> copies;
  };

  void sort();

  Executor& executor_;
  bool changes_often_;
  Buffer<Point> points_;
  Index count_ = 0;
  std::optional<SortBuffers> sort_buffers_;
};

}  // namespace dynascope::neural_gas
