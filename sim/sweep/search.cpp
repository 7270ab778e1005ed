#include "sim/sweep/search.h"

#include <fmt/format.h>

#include "sim/base/text.h"

namespace dynascope::sweep {

Search::Search(const Plan& plan) : plan_(plan), random_(plan.scene().seed), trials_(plan.request().population) {
  for (std::size_t k = 0; k < plan.factors().size(); ++k) {
    for (std::size_t i = 0; const double fraction : random_.stratified(std::ssize(trials_)))
      trials_[i++].fractions.push_back(fraction);
  }
  list_cases();
}

// Every trial has the same seeds, so that chance does not pass for a difference between them.
void Search::list_cases() {
  const Index seeds = plan_.request().seeds;
  for (Member& trial : trials_) {
    trial.first_case = {generations_ * std::ssize(trials_) * seeds + std::ssize(cases_), {}, plan_.scene().seed};
    for (std::size_t k = 0; const Factor& factor : plan_.factors())
      trial.first_case.values.emplace_back(factor.key, plan_.value_at(factor, trial.fractions[k++]));
    for (Index i = 0; i < seeds; ++i)
      cases_.push_back({trial.first_case.number + i, trial.first_case.values, trial.first_case.seed + i});
  }
}

double Search::misfit_of(const Outcomes& outcomes, Index first) const {
  const Request& request = plan_.request();
  double total = 0;
  for (std::size_t at = 0; const Target& target : request.targets) {
    double gaps = 0;
    double size = 0;
    for (const auto& [time, wanted] : target.curve.empty() ? Points{{0, target.value}} : target.curve) {
      double mean = 0;
      for (Index i = 0; i < request.seeds; ++i) {
        const std::vector<double>& found = outcomes.at(first + i).at_targets;
        mean += (at < found.size() ? found[at] : kUndefined) / static_cast<double>(request.seeds);
      }
      ++at;
      gaps += (mean - wanted) * (mean - wanted);
      size += wanted * wanted;
    }
    total += gaps / (size > 0 ? size : 1) / static_cast<double>(request.targets.size());
  }
  return std::isfinite(total) ? std::sqrt(total) : HUGE_VAL;
}

bool Search::has_closed_in() const {
  constexpr double kShareOfRange = 1e-3;
  return std::ranges::all_of(members_, [&](const Member& member) {
    return std::ranges::equal(member.fractions, best_member().fractions,
                              [](double a, double b) { return std::abs(a - b) < kShareOfRange; });
  });
}

void Search::breed() {
  constexpr double kCrossover = 0.9;
  const Index size = std::ssize(members_);
  for (Index i = 0; i < size; ++i) {
    const Index one = random_.below(size);
    const Index other = (one + 1 + random_.below(size - 1)) % size;
    const Index surely = random_.below(std::ssize(plan_.factors()));
    const double weight = 0.5 + 0.5 * random_.fraction();
    for (Index k = 0; k < std::ssize(plan_.factors()); ++k) {
      const double own = members_[i].fractions[k];
      const double mutant =
          own + weight * (best_member().fractions[k] - own + members_[one].fractions[k] - members_[other].fractions[k]);
      // One that leaves the range goes half-way to its end instead.
      const double within = mutant == std::clamp(mutant, 0.0, 1.0) ? mutant : (own + std::clamp(mutant, 0.0, 1.0)) / 2;
      trials_[i].fractions[k] = random_.fraction() < kCrossover || k == surely ? within : own;
    }
  }
}

bool Search::take(const Outcomes& outcomes) {
  if (cases_.empty() || !std::ranges::all_of(cases_, [&](const Case& one) { return outcomes.contains(one.number); }))
    return false;
  for (Member& trial : trials_) trial.misfit = misfit_of(outcomes, trial.first_case.number);
  if (members_.empty()) members_ = trials_;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    if (trials_[i].misfit <= members_[i].misfit) members_[i] = trials_[i];
  }
  cases_.clear();
  if (++generations_ == plan_.request().generations || has_closed_in()) return true;
  breed();
  list_cases();
  return true;
}

std::string Search::describe() const {
  if (!std::isfinite(misfit())) return "No case has given a value at every point of the target.";
  std::string text = "The best fit is";
  std::string warnings = cases_.empty() && !has_closed_in()
                             ? " The search ran out of generations before it closed in; given more, it goes on."
                             : "";
  for (std::size_t k = 0; const auto& [key, value] : best().values) {
    text += fmt::format(" {} = {},", key, format_number(as_number(value)));
    if (std::abs(best_member().fractions[k++] - 0.5) > 0.49)
      warnings += fmt::format(" {} is at the end of its range, so widen that.", key);
  }
  return fmt::format("{} with a misfit of {}% after {} generations.{}", text, format_number(100 * misfit(), 3),
                     generations_, warnings);
}

}  // namespace dynascope::sweep
