#include "kernels/fluid/flow_rows.h"

#include "kernels/fluid/cpu_packs.h"

namespace dynascope::fluid {
namespace {

using Read = float[4][kMaxReadCells];

template <class T>
void read_populations(const FlowView& flow, Int3 first, int count, Read& out) {
  alignas(64) float staged[kDirections][kMaxReadCells];
  const int padded = ceil_div(count, kMaxPackWidth) * kMaxPackWidth;
  for (int i = 0; i < kDirections; ++i) {
    const bool is_there = i < directions_in(flow.dimensions);
    std::fill(staged[i] + (is_there ? count : 0), staged[i] + padded, 0.0F);
    if (!is_there) continue;
    // Only the end cells' slots can lie across the row's ends.
    const auto slot = [&](int k) { return &flow.populations<T>().arriving(first + Int3{k, 0, 0}, i); };
    if (count > 2) unpack(slot(1), staged[i] + 1, count - 2);
    staged[i][0] = value_of(*slot(0));
    staged[i][count - 1] = value_of(*slot(count - 1));
  }
  run_vectorised([&](auto lanes) {
    using Pack = typename PackOf<lanes()>::Type;
    for (int x = 0; x < count; x += lanes()) {
      Pack f[kDirections];
      UNROLL
      for (int i = 0; i < kDirections; ++i) f[i] = load_pack<Pack>(staged[i] + x);
      const Moments<3, Pack> m(f);
      store_pack(out[0] + x, m.density);
      store_pack(out[1] + x, m.velocity.x);
      store_pack(out[2] + x, m.velocity.y);
      store_pack(out[3] + x, m.velocity.z);
    }
  });
}

template <class T>
void read_moments(const FlowView& flow, Int3 first, int count, Read& out) {
  const Index start = flow.map().index(first);
  for (int x = 0; x < count; ++x) {
    const CellState<float> state = flow.moments<T>().load(start + x, flow.dimensions).state();
    out[0][x] = state.density;
    for (int axis = 0; axis < 3; ++axis) out[1 + axis][x] = state.velocity[axis];
  }
}

}  // namespace

void read_cells(const FlowView& flow, Int3 first, int count, Read& out) {
  switch (flow.storage) {
    case Storage::Fp32: return read_populations<float>(flow, first, count, out);
    case Storage::Fp16: return read_populations<Half>(flow, first, count, out);
    case Storage::Moments32: return read_moments<float>(flow, first, count, out);
    case Storage::Moments16: return read_moments<Fixed>(flow, first, count, out);
  }
}

}  // namespace dynascope::fluid
