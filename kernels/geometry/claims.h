// How jobs that each need many edges to themselves settle which of them go ahead in a round: those that meet no rival
// of higher rank. Ranks are drawn anew each round, and the outcome does not depend on the order of the claims.
#pragma once

#include "kernels/core/atomic.h"
#include "kernels/core/random.h"

namespace dynascope::geometry {

struct Claims {
  std::uint64_t* edges;  // start at 0
  int* lost_in;          // the last round that each job lost; start at 0
  int round;             // from 1

  // The round, ten random bits, and the job.
  [[nodiscard]] HOST_DEVICE std::uint64_t rank(int job) const {
    return (static_cast<std::uint64_t>(round) << 10U | scrambled(job + 0x9E3779B9U * round) >> 22U) << kJobBits | job;
  }
  [[nodiscard]] HOST_DEVICE static int job_of(std::uint64_t rank) { return static_cast<int>(rank % (1U << kJobBits)); }
  [[nodiscard]] HOST_DEVICE bool is_current(std::uint64_t rank) const {
    return static_cast<int>(rank >> (kJobBits + 10U)) == round;
  }

  HOST_DEVICE void claim(int half, int job) const {
    const std::uint64_t own = rank(job);
    const std::uint64_t rival = atomic_max(edges[half / 2], own);
    if (rival != own && is_current(rival)) give_up(job_of(min(own, rival)));
  }
  HOST_DEVICE void give_up(int job) const { atomic_write(lost_in[job], round); }
  // Once every claim has been made.
  [[nodiscard]] HOST_DEVICE bool has_won(int job) const { return lost_in[job] != round; }

  static constexpr unsigned kJobBits = 27;
};

}  // namespace dynascope::geometry
