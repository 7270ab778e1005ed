// One line of a Program.
#pragma once

#include "kernels/reaction/arguments.h"

namespace dynascope::reaction {

constexpr int kMaxTemporaries = 128;

// Values are numbered: the uniforms, then the taps, then the temporaries, then the outputs.
struct Instruction {
  Op op;
  std::int16_t call;
  std::int16_t result;
  std::int16_t operands[4];  // unused ones repeat the first

  bool operator==(const Instruction&) const = default;
};

}  // namespace dynascope::reaction
