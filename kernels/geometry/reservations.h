// Deterministic reservations for parallel jobs that each need exclusive use of many edges. A job runs in a round if no
// job of higher priority reserves one of its edges. Priorities are redrawn each round, and the outcome does not depend
// on the order of the reservations.
#pragma once

#include "kernels/core/atomic.h"
#include "kernels/core/random.h"

namespace dynascope::geometry {

struct Reservations {
  std::uint64_t* edges;  // start at 0
  int* lost_in;          // the last round that each job lost; start at 0
  int round;             // from 1

  // The round, ten random bits, and the job.
  [[nodiscard]] HOST_DEVICE std::uint64_t priority(int job) const {
    return (static_cast<std::uint64_t>(round) << 10U | scrambled(job + 0x9E3779B9U * round) >> 22U) << kJobBits | job;
  }
  [[nodiscard]] HOST_DEVICE static int job_of(std::uint64_t priority) {
    return static_cast<int>(priority % (1U << kJobBits));
  }
  [[nodiscard]] HOST_DEVICE bool is_current(std::uint64_t priority) const {
    return static_cast<int>(priority >> (kJobBits + 10U)) == round;
  }

  HOST_DEVICE void reserve(int half, int job) const {
    const std::uint64_t own = priority(job);
    const std::uint64_t incumbent = atomic_max(edges[half / 2], own);
    if (incumbent != own && is_current(incumbent)) withdraw(job_of(min(own, incumbent)));
  }
  HOST_DEVICE void withdraw(int job) const { atomic_write(lost_in[job], round); }
  // Valid once every reservation has been made.
  [[nodiscard]] HOST_DEVICE bool has_won(int job) const { return lost_in[job] != round; }

  static constexpr unsigned kJobBits = 27;
};

}  // namespace dynascope::geometry
