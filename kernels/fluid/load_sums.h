// Adds up the forces and moments on bodies, exactly, over one step or many.
#pragma once

#include "kernels/fluid/blocks.h"
#include "kernels/fluid/wall_kernels.h"

namespace dynascope::fluid {

struct Load {
  Double3 force;
  Double3 moment;

  friend Load operator+(const Load& a, const Load& b) { return {a.force + b.force, a.moment + b.moment}; }
  friend Load operator*(const Load& a, double factor) { return {a.force * factor, a.moment * factor}; }
};

struct LoadSum {
  ExactSum force[3];
  ExactSum moment[3];

  void merge(const LoadSum& other) {
    for (int axis = 0; axis < 3; ++axis) {
      force[axis].merge(other.force[axis]);
      moment[axis].merge(other.moment[axis]);
    }
  }
  [[nodiscard]] Load value() const {
    return {{force[0].value(), force[1].value(), force[2].value()},
            {moment[0].value(), moment[1].value(), moment[2].value()}};
  }
};

// The momentum exchange with each body in the last step, in the Galilean-invariant form (Wen, Zhang, Tu, Wang and Fang,
// J. Comput. Phys. 266, 2014). Moments are about the centre of the body's motion; for drawn cells, that of body 0.
struct SumLoads {
  BoundaryConditions conditions;
  WallListPair lists;
  int bodies;
  // Several copies of a table with a row for each body and one for drawn cells, so that threads seldom share a sum.
  LoadSum* sums;
  int copies;
  int cells_per_copy;
  BlockRegion region;  // the sums are in the units of the finest block

  // Returns the next body that the cell's links meet, or INT_MAX.
  [[nodiscard]] HOST_DEVICE int add(const WallList& list, Index i, int body, LoadSum* table) const {
    const Int3 p = list.cells[i].position();
    const Float3 centre = conditions.motions[body == kDrawnBody ? 0 : body].centre;
    int next = INT_MAX;
    Float3 force;
    Float3 moment;
    list.for_each_link(i, [&](int out, Index at) {
      const Link link = list.links.items[at];
      if (link.kind() != Boundary::Body || link.body() < body) return;
      if (link.body() > body) {
        next = min(next, link.body());
        return;
      }
      const Float3 c = velocity_of(out).as<float>();
      const Float3 exchanged = c * (list.sent[at] + list.returned[at]) -
                               conditions.wall_velocity(p, out, link) * (list.sent[at] - list.returned[at]);
      force = force + exchanged;
      moment = moment + cross(p.as<float>() + c * link.fraction() - centre, exchanged);
    });
    const auto side = static_cast<float>(region.stride());
    const float area = conditions.dimensions == 3 ? side * side : side;
    LoadSum& sum = table[min(body, bodies)];
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      atomic_add_term(sum.force[axis], force[axis] * area);
      atomic_add_term(sum.moment[axis], moment[axis] * (area * side));
    }
    return next;
  }

  HOST_DEVICE void operator()(Index item) const {
    LoadSum* table = sums + item / cells_per_copy % copies * (bodies + 1);
    const WallList list = lists.list_of(item);
    if (!region.owns(list.cells[item].position())) return;
    for (int body = 0; body != INT_MAX;) body = add(list, item, body, table);
  }
};

class LoadSums {
 public:
  explicit LoadSums(Executor& executor) : executor_(executor), table_(executor) {}

  // Adds the last step's loads, and does not wait.
  void add(const BoundaryConditions& conditions, const WallListPair& lists, int bodies, const BlockRegion& region);
  // What all ranks have added since the last call: for each body, and last for the drawn cells. It may be empty.
  std::vector<LoadSum> take();
  std::vector<Load> take_values();

 private:
  Executor& executor_;
  Collection<LoadSum> table_;
  int rows_ = 0;
};

}  // namespace dynascope::fluid
