// One step of every cell of a periodic grid. It knows nothing of walls, so a tunnel runs as fast as an empty box.
#pragma once

#include <type_traits>

#include "kernels/core/executor.h"
#include "kernels/fluid/collision.h"

namespace dynascope::fluid {

// Each leaves the populations in the other layout; the caller records that.
void stream_collide_cpu(Executor& executor, const Populations& populations, const Collision& collision);
void stream_collide_cuda(Executor& executor, const Populations& populations, const Collision& collision);

// Calls work(scheme, layout) with both as compile-time constants.
template <class Work>
void with_variant(Scheme scheme, Layout layout, Work work) {
  const auto with_layout = [&](auto terms) {
    if (layout == Layout::Settled) {
      work(terms, std::integral_constant<Layout, Layout::Settled>{});
    } else {
      work(terms, std::integral_constant<Layout, Layout::Departing>{});
    }
  };
  switch (scheme) {
    case Scheme::Laminar: return with_layout(std::integral_constant<Scheme, Scheme::Laminar>{});
    case Scheme::Eddy: return with_layout(std::integral_constant<Scheme, Scheme::Eddy>{});
    case Scheme::Regularised: return with_layout(std::integral_constant<Scheme, Scheme::Regularised>{});
  }
}

}  // namespace dynascope::fluid
