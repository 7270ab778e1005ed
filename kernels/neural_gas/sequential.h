// Growing neural gas as Fritzke published it (1995), with his utility criterion (1997): one signal at a time, and a
// search through every unit.
#pragma once

#include <vector>

#include "kernels/neural_gas/units.h"

namespace dynascope::neural_gas {

class Sequential {
 public:
  // `pending_insertion` is the fraction of the next insertion that has accumulated so far.
  Sequential(std::vector<Unit> units, std::vector<Links> links, const Rules& rules, double pending_insertion);

  void learn(Float3 signal);

  [[nodiscard]] const std::vector<Unit>& units() const { return units_; }
  [[nodiscard]] const std::vector<Links>& links() const { return links_; }
  [[nodiscard]] double pending_insertion() const { return pending_insertion_; }

 private:
  void connect(int a, int b);
  void disconnect(int a, int b);
  void remove(int unit);
  void age_edges(int winner, int second);
  void remove_if_useless();
  void insert();
  // The living unit with the largest value.
  template <class Value>
  [[nodiscard]] int best_by(Value value) const;

  std::vector<Unit> units_;
  std::vector<Links> links_;
  Rules rules_;
  double pending_insertion_;
  int alive_;
};

}  // namespace dynascope::neural_gas
