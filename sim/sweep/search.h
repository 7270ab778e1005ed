// A fit's search: differential evolution (Storn and Price, 1997), with each trial drawn towards the best so far.
//
// It depends only on the plan and on what its cases gave, so a fit that was stopped is replayed from the
// journals.
#pragma once

#include "sim/sweep/outcome.h"
#include "sim/sweep/random_source.h"

namespace dynascope::sweep {

class Search {
 public:
  explicit Search(const Plan& plan);

  // The next generation's; none once the population has converged, or the last generation is done.
  [[nodiscard]] const std::vector<Case>& cases() const { return cases_; }
  // Returns false, and does nothing, unless all of those have an outcome.
  bool take(const Outcomes& outcomes);

  [[nodiscard]] Index generations() const { return generations_; }
  // These three need a generation to have been taken. The case is the best member's first.
  [[nodiscard]] const Case& best() const { return best_member().first_case; }
  // The root mean square of the gaps, each as a share of its target's size. It is infinite if no case gave a value.
  [[nodiscard]] double misfit() const { return best_member().misfit; }
  [[nodiscard]] std::string describe() const;

 private:
  struct Member {
    std::vector<double> fractions;
    Case first_case;
    double misfit = 0;
  };

  [[nodiscard]] const Member& best_member() const { return *std::ranges::min_element(members_, {}, &Member::misfit); }
  [[nodiscard]] double misfit_of(const Outcomes& outcomes, Index first) const;
  [[nodiscard]] bool has_closed_in() const;
  void breed();
  void list_cases();

  const Plan& plan_;
  RandomSource random_;
  std::vector<Member> members_;
  std::vector<Member> trials_;
  std::vector<Case> cases_;
  Index generations_ = 0;
};

}  // namespace dynascope::sweep
