// What one pass computes in each cell, as straight-line code. Parts that are the same in every cell are left to the
// host.
#pragma once

#include <span>
#include <vector>

#include "kernels/reaction/graph.h"
#include "kernels/reaction/instruction.h"
#include "kernels/reaction/variables.h"

namespace dynascope::reaction {

constexpr int kMaxInstructions = 3000;
constexpr int kMaxTaps = 1024;

class Program {
 public:
  // The graph must be discretised (see discretise.h). Throws InputError past a limit.
  Program(const Graph& graph, std::span<const int> outputs);

  [[nodiscard]] const std::vector<Instruction>& code() const { return code_; }
  // Sorted by plane, then along z, y and x.
  [[nodiscard]] const std::vector<Tap>& taps() const { return taps_; }
  [[nodiscard]] int first_tap() const { return static_cast<int>(uniforms_.size()); }
  [[nodiscard]] int first_temporary() const { return first_tap() + static_cast<int>(taps_.size()); }
  [[nodiscard]] int first_output() const { return first_temporary() + temporaries_; }
  [[nodiscard]] int outputs() const { return outputs_; }
  [[nodiscard]] int values() const { return first_output() + outputs_; }

  // One more than the last plane that it reads or writes.
  [[nodiscard]] int planes() const;
  [[nodiscard]] Int3 reach() const;
  // Whether it reads only the cell and those that share a face with it.
  [[nodiscard]] bool is_star() const;
  // In additions, roughly.
  [[nodiscard]] int cost() const;

  // Numbered in the order of their first use.
  [[nodiscard]] std::vector<double> uniforms(const Variables& variables) const;

  // Whether the two differ at most in their uniforms' values.
  [[nodiscard]] bool has_form_of(const Program& other) const { return code_ == other.code_ && taps_ == other.taps_; }

 private:
  class Builder;

  std::vector<Instruction> code_;
  std::vector<Tap> taps_;
  std::vector<Node> host_code_;
  std::vector<int> uniforms_;  // places in host_code_
  int temporaries_ = 0;
  int outputs_;
};

}  // namespace dynascope::reaction
