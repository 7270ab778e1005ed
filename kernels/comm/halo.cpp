#include "kernels/comm/halo.h"

#include <string>

#include "kernels/core/error.h"

namespace dynascope {
namespace {

constexpr int kMinLayers = 4;

// Even, so that values of 16 bits part at whole words.
int boundary(int layers, int rank, int size) {
  return rank == size ? layers : static_cast<int>(Index{layers / 2} * rank / size) * 2;
}

std::size_t bytes_in(const std::vector<std::span<char>>& strips) {
  std::size_t total = 0;
  for (const std::span<char> strip : strips) total += strip.size();
  return total;
}

}  // namespace

Slab own_slab(const Executor& executor, Int3 cells, int axis) {
  const Slab whole(cells, axis);
  const Communicator* communicator = executor.communicator();
  if (communicator == nullptr) return whole;
  if (min_layers(executor, whole) < kMinLayers) {
    throw InputError("the grid has " + std::to_string(cells[axis]) + " cells along " + "xyz"[axis] + ", and each of " +
                     std::to_string(communicator->size()) + " ranks needs " + std::to_string(kMinLayers) +
                     ". Use fewer ranks, or raise the resolution");
  }
  return whole.part(boundary(cells[axis], communicator->rank(), communicator->size()),
                    boundary(cells[axis], communicator->rank() + 1, communicator->size()));
}

int min_layers(const Executor& executor, const Slab& own) {
  return boundary(own.cells[own.axis], 1, executor.communicator() == nullptr ? 1 : executor.communicator()->size());
}

std::vector<ByteRange> ranges_of(const Slab& own, int halo, std::span<const ArrayPlace> arrays, std::size_t total) {
  // Vector loops run a little past their cells.
  constexpr std::size_t kSlack = 4096;
  const int layers = own.cells[own.axis];
  std::vector<ByteRange> ranges;
  for (const ArrayPlace& array : arrays) {
    // The cells that are left out stand at its start.
    if (own.starts != nullptr) ranges.push_back({array.offset, min(array.offset + kSlack, total)});
    for (const int shift : {-layers, 0, layers}) {
      const auto at = [&](int layer) {
        return array.offset + array.cell_bytes * own.cells_before(clamp(layer + shift, 0, layers));
      };
      const std::size_t from = at(own.first - halo);
      const std::size_t to = at(own.past + halo);
      if (to > from) ranges.push_back({from - min(from, kSlack), min(to + kSlack, total)});
    }
  }
  return ranges;
}

void Halo::add(const void* array, std::size_t cell_bytes, int way, int offset, int count) {
  if (own_.is_whole()) return;
  const int layers = own_.cells[own_.axis];
  const auto start_of = [&](int layer) {
    return static_cast<char*>(const_cast<void*>(array)) + cell_bytes * own_.cells_before(layer);
  };
  const auto append = [&](Strips& strips, int boundary) {
    for (int i = 0; i < count; ++i) {
      const int layer = (boundary + offset + i + layers) % layers;
      const bool adjoins = i > 0 && layer > 0;
      if (adjoins) strips.back() = {strips.back().data(), start_of(layer + 1)};
      if (!adjoins) strips.emplace_back(start_of(layer), start_of(layer + 1));
    }
  };
  append(sent_[way > 0 ? 1 : 0], way > 0 ? own_.past : own_.first);
  append(received_[way > 0 ? 1 : 0], way > 0 ? own_.first : own_.past);
}

void Halo::add_both_ways(const void* array, std::size_t cell_bytes, int depth) {
  add(array, cell_bytes, 1, -depth, depth);
  add(array, cell_bytes, -1, 0, depth);
}

// The room holds what is sent down and up, and then what is received.
void Halo::copy_strips(bool are_sent) {
  char* next = host_buffer_->data() + (are_sent ? 0 : bytes_in(sent_[0]) + bytes_in(sent_[1]));
  for (const Strips& strips : are_sent ? sent_ : received_) {
    for (const std::span<char> strip : strips) {
      are_sent ? transfer_->copy(next, strip.data(), strip.size()) : transfer_->copy(strip.data(), next, strip.size());
      next += strip.size();
    }
  }
}

void Halo::post() {
  Communicator& communicator = *executor_.communicator();
  std::array<Communicator::Message, 4> messages;
  char* next = host_buffer_->data();
  for (int i = 0; i < 4; ++i) {
    const int towards = (i % 2 == 0) == (i < 2) ? -1 : 1;
    messages[i] = {(communicator.rank() + towards + communicator.size()) % communicator.size(),
                   i % 2,
                   {next, bytes_in((i < 2 ? sent_ : received_)[i % 2])}};
    next += messages[i].bytes.size();
  }
  communicator.start(std::span(messages).first(2), std::span(messages).last(2));
}

void Halo::start() {
  if (is_idle()) return;
  // A sparse grid's layers may be empty.
  const std::size_t bytes =
      1 + bytes_in(sent_[0]) + bytes_in(sent_[1]) + bytes_in(received_[0]) + bytes_in(received_[1]);
  if (!transfer_) transfer_ = std::make_unique<Executor>(executor_.backend(), 1);
  if (!host_buffer_ || host_buffer_->size() < bytes)
    host_buffer_ = std::make_unique<HostMemory>(executor_.backend(), bytes);
  executor_.wait();
  copy_strips(true);
  if (!executor_.on_gpu()) post();
}

void Halo::finish() {
  if (is_idle()) return;
  transfer_->wait();
  if (executor_.on_gpu()) post();
  executor_.communicator()->finish();
  copy_strips(false);
  transfer_->wait();
  sent_ = received_ = {};
}

}  // namespace dynascope
