#include "kernels/neural_gas/gas.h"

#include "kernels/core/error.h"
#include "kernels/neural_gas/growth_kernels.h"
#include "kernels/neural_gas/sequential.h"

namespace dynascope::neural_gas {
namespace {

constexpr Index kMinBatch = 64;
// A step is kept short enough that the network grows by no more than this share.
constexpr double kMaxGrowth = 1.0 / 32;

}  // namespace

Gas::Gas(Executor& executor, std::uint64_t seed)
    : executor_(executor),
      seed_(seed),
      units_(executor),
      links_(executor),
      accumulators_(executor),
      scratch_(executor),
      sorter_(executor),
      index_(executor) {}

void Gas::reserve(int units) {
  const auto room = static_cast<int>(kSlotsPerUnit * units) + 4;
  if (room <= units_.size()) return;
  nearest_.reset();
  links_.grow_to(room);
  accumulators_.grow_to(room);
  scratch_.reserve_uninitialised(room);
  sorter_.prepare(room);
  index_.reserve(room);
  units_.grow_to(room);
}

void Gas::start(CloudView cloud, int target, Index step) {
  reserve(2);
  slots_ = std::max<Index>(slots_, 2);
  executor_.fill(units_.data(), 0, slots_ * sizeof(Unit));
  executor_.fill(links_.data(), 0, slots_ * sizeof(Links));
  for (int i = 0; i < std::min(target, 2); ++i) {
    const double place = (i + draw(seed_, Stream::Signal, step, ~0U).precise(i)) / 2;
    const Index point = std::min(static_cast<Index>(place * static_cast<double>(cloud.count)), cloud.count - 1);
    const Unit unit{downloaded(executor_, cloud.points + point, 1)[0].position, 0, 0, Unit::kFresh};
    executor_.upload(units_.data() + i, &unit, sizeof(unit));
  }
  update_statistics();
}

void Gas::learn(CloudView cloud, const Rules& rules, Index step, Index max_signals) {
  reserve(rules.target);
  // A lone unit has no edge to split, and two linked ones would never shrink to one.
  if ((alive() < 2) != (rules.target < 2)) start(cloud, rules.target, step);
  const double each = std::min(rules.batch, rules.interval * kMaxGrowth);
  const Index count = std::min(std::max(static_cast<Index>(each * alive()), kMinBatch), max_signals);
  if (rules.is_sequential) {
    learn_sequentially(cloud, rules, step, count);
  } else {
    learn_in_parallel({cloud, count, draw(seed_, Stream::Signal, step, ~0U - 1).word[0]}, rules);
    const double due = pending_insertion_ + static_cast<double>(count) / rules.interval;
    pending_insertion_ = due - std::floor(due);
    insert_and_remove(rules, static_cast<int>(due));
  }
  signals_ += count;
}

void Gas::learn_in_parallel(const Signals& signals, const Rules& rules) {
  const auto count = static_cast<double>(signals.count);
  const Compete compete{net(), accumulators_.data(), nearest(), signals,
                        static_cast<float>(0x1p62 / Accumulator::kSquareUnit / count)};
  executor_.on_gpu() ? for_each(executor_, signals.count, compete) : compete_on_cpu(executor_.threads(), compete);
  const auto kept = static_cast<float>(std::pow(1 - rules.decay_at(alive()), count));
  for_each(executor_, alive(),
           Adapt{net(), nearest().sorted, accumulators_.data(), scratch_.data(), rules, kept, signals.salt});
  for_each(executor_, slots_, Move{units_.data(), accumulators_.data(), scratch_.data()});
  update_statistics();
}

void Gas::insert_and_remove(const Rules& rules, int insertions) {
  const int surplus = std::max(alive() - rules.target, 0);
  insertions =
      surplus > 0 ? 0 : std::min({insertions, alive(), static_cast<int>(kSlotsPerUnit * rules.target) + 4 - alive()});
  const int growth = std::min(insertions, rules.target - alive() + surplus);
  const int swaps = rules.utility_ratio > 0 && alive() > 2 ? insertions - growth : 0;
  if (growth + swaps + surplus == 0) return;

  slots_ = std::max<Index>(slots_, alive() + growth + swaps);
  int* partners = reinterpret_cast<int*>(scratch_.data());
  for_each(executor_, slots_, RankUnits{net(), sorter_.prepare(slots_), partners});
  const InsertionPlan plan{sorter_.sort(SortKey::kBits), alive(), growth, rules.utility_ratio};
  for_each(executor_, growth + swaps, SplitEdges{net(), plan, partners, rules.split_share});
  for_each(executor_, swaps + surplus, RemoveUnits{units_.data(), plan, surplus > 0});
  if (swaps + surplus > 0) for_each(executor_, slots_, DropDanglingEdges{net()});
  update_statistics();
}

void Gas::learn_sequentially(CloudView cloud, const Rules& rules, Index step, Index count) {
  const std::vector<Point> points = downloaded(executor_, cloud.points, cloud.count);
  Sequential reference(units_.to_host(slots_), links_.to_host(slots_), rules, pending_insertion_);
  for (Index i = 0; i < count; ++i) {
    const double place = draw(seed_, Stream::Signal, step, static_cast<std::uint32_t>(i)).precise(0);
    reference.learn(points[static_cast<std::size_t>(place * static_cast<double>(cloud.count))].position);
  }
  pending_insertion_ = reference.pending_insertion();
  slots_ = std::ssize(reference.units());
  executor_.upload(units_.data(), reference.units().data(), slots_ * sizeof(Unit));
  executor_.upload(links_.data(), reference.links().data(), slots_ * sizeof(Links));
  update_statistics();
}

void Gas::update_statistics() {
  statistics_ = reduce(executor_, slots_, MeasureNetwork{net()});
  nearest_.reset();
}

const Nearest& Gas::nearest() {
  if (!nearest_) nearest_ = index_.build(sorter_, units_.data(), slots(), alive(), statistics_.spacing());
  return *nearest_;
}

double Gas::squared_error(CloudView cloud, Index samples) {
  return reduce(executor_, samples, SumErrors{nearest(), {cloud, samples, 0}}).value();
}

void Gas::list_state(StateVisitor& visitor) {
  visitor.value("slots", slots_);
  visitor.value("signals", signals_);
  visitor.value("owed", pending_insertion_);
  if (slots_ < 1 || static_cast<double>(slots_) > kSlotsPerUnit * kMaxUnits + 4)
    throw InputError("its network is damaged");
  if (slots_ > units_.size()) reserve(slots());
  visitor.records("units", units_.data(), slots_);
  visitor.records("links", links_.data(), slots_);
  if (visitor.overwrites()) update_statistics();
}

}  // namespace dynascope::neural_gas
