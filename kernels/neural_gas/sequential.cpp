#include "kernels/neural_gas/sequential.h"

#include "kernels/neural_gas/nearest.h"

namespace dynascope::neural_gas {

Sequential::Sequential(std::vector<Unit> units, std::vector<Links> links, const Rules& rules, double pending_insertion)
    : units_(std::move(units)),
      links_(std::move(links)),
      rules_(rules),
      pending_insertion_(pending_insertion),
      alive_(static_cast<int>(std::ranges::count_if(units_, &Unit::is_alive))) {
  for (Unit& unit : units_) unit.freshness -= unit.is_in_use() ? 1 : 0;
}

template <class Value>
int Sequential::best_by(Value value) const {
  int best = kNone;
  for (int i = 0; i < std::ssize(units_); ++i) {
    if (units_[i].is_alive() && (best == kNone || value(units_[i]) > value(units_[best]))) best = i;
  }
  return best;
}

void Sequential::learn(Float3 signal) {
  const auto kept = static_cast<float>(1 - rules_.decay_at(alive_));
  TwoNearest found;
  for (int i = 0; i < std::ssize(units_); ++i) {
    Unit& unit = units_[i];
    if (!unit.is_alive()) continue;
    // The floor keeps them clear of subnormal numbers, which are slow.
    unit.error = unit.error > 1e-30F ? unit.error * kept : 0;
    unit.utility = unit.utility > 1e-30F ? unit.utility * kept : 0;
    if (const float distance = squared(unit.position - signal); distance <= found.bound()) found.offer(distance, i);
  }
  const int winner = TwoNearest::unit(found.first);
  const auto move = [&](int unit, float rate) {
    units_[unit].position = units_[unit].position + (signal - units_[unit].position) * rate;
  };
  move(winner, rules_.winner_rate);
  if (alive_ < 2) return;
  links_[winner].for_each([&](int neighbour) { move(neighbour, rules_.neighbour_rate); });
  units_[winner].freshness = Unit::kFresh;
  units_[winner].error += TwoNearest::squared_distance(found.first);
  units_[winner].utility += found.bound() - TwoNearest::squared_distance(found.first);
  age_edges(winner, TwoNearest::unit(found.second));
  if (alive_ > std::max(rules_.target, 2)) remove(best_by([](const Unit& unit) { return -unit.utility; }));

  pending_insertion_ += 1 / rules_.interval;
  if (pending_insertion_ < 1 - 1e-9) return;
  pending_insertion_ = std::max(pending_insertion_ - 1, 0.0);
  if (rules_.utility_ratio > 0 && alive_ == rules_.target) remove_if_useless();
  if (alive_ < rules_.target) insert();
}

void Sequential::connect(int a, int b) {
  const int at_a = links_[a].place_of(b);
  const int at_b = links_[b].place_of(a);
  if (std::max(at_a, at_b) + 1 == kMaxLinks) return;
  links_[a].at[at_a] = Link::to(b);
  links_[b].at[at_b] = Link::to(a);
}

void Sequential::disconnect(int a, int b) {
  links_[a].transform_links([&](Link link, int /*place*/) { return link.unit() == b ? Link{} : link; });
  links_[b].transform_links([&](Link link, int /*place*/) { return link.unit() == a ? Link{} : link; });
}

void Sequential::remove(int unit) {
  Links(links_[unit]).for_each([&](int neighbour) { disconnect(unit, neighbour); });
  units_[unit].freshness = 0;
  --alive_;
}

void Sequential::age_edges(int winner, int second) {
  const Links before = links_[winner];
  connect(winner, second);
  for (const Link link : before.at) {
    const int other = link.unit();
    if (other == kNone || other == second) continue;
    if (link.age() < rules_.max_age) {
      links_[winner].at[links_[winner].place_of(other)] = Link::to(other, link.age() + 1);
      links_[other].at[links_[other].place_of(winner)] = Link::to(winner, link.age() + 1);
      continue;
    }
    disconnect(winner, other);
    if (links_[other].at[0].word == 0) remove(other);
  }
}

void Sequential::remove_if_useless() {
  const int min_utility_unit = best_by([](const Unit& unit) { return -unit.utility; });
  const int max_error_unit = best_by([](const Unit& unit) { return unit.error; });
  if (alive_ > 2 && rules_.utility_ratio * units_[min_utility_unit].utility < units_[max_error_unit].error)
    remove(min_utility_unit);
}

void Sequential::insert() {
  const int q = best_by([](const Unit& unit) { return unit.error; });
  int f = kNone;
  links_[q].for_each([&](int other) { f = f == kNone || units_[other].error > units_[f].error ? other : f; });
  if (f == kNone) return;
  const auto r = static_cast<int>(std::ranges::find(units_, 0, &Unit::freshness) - units_.begin());
  units_.resize(std::max<std::size_t>(units_.size(), r + 1));
  links_.resize(units_.size());
  units_[q].error *= rules_.split_share;
  units_[f].error *= rules_.split_share;
  units_[r] = {(units_[q].position + units_[f].position) * 0.5F, units_[q].error,
               (units_[q].utility + units_[f].utility) / 2, Unit::kFresh};
  ++alive_;
  disconnect(q, f);
  connect(q, r);
  connect(f, r);
}

}  // namespace dynascope::neural_gas
