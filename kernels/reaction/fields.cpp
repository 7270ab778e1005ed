#include "kernels/reaction/fields.h"

#include <algorithm>

#include "kernels/core/error.h"
#include "kernels/core/gather.h"
#include "kernels/core/launch.h"
#include "kernels/core/vectorised.h"

namespace dynascope::reaction {
namespace {

std::uint64_t noise_key(std::uint64_t seed, Stream stream, Index step) {
  const RandomWords words = draw(seed, stream, step, 0);
  return std::uint64_t{words.word[0]} << 32U | words.word[1];
}

template <class T>
const T* own_part(const void* plane, const Slab& own) {
  return plane == nullptr ? nullptr : static_cast<const T*>(plane) + own.first_cell();
}

template <class T>
Extremes<double> widened(const Extremes<T>& found, Index first_cell) {
  const auto place = [&](Index i) { return i == kNoCell ? i : first_cell + i; };
  return {found.low, found.high, place(found.at_low), place(found.at_high), place(found.first_diverged)};
}

// Most runs of cells hold no new extreme, and vector instructions can tell that quickly.
template <class T>
Extremes<T> find_on_cpu(const Executor& executor, Index count, const FindExtremes<T>& find) {
  constexpr Index kPart = 1 << 17;
  return merge_parts<Extremes<T>>(executor, (count + kPart - 1) / kPart, [&](Index part) {
    Extremes<T> found;
    run_vectorised([&](auto /*lanes*/) {
      for (Index start = part * kPart; start < std::min(count, (part + 1) * kPart); start += FieldGrid::kPadding) {
        int within = 0;
        for (Index i = start; i < start + FieldGrid::kPadding; ++i)
          within += (find.values[i] >= found.low) & (find.values[i] <= found.high);
        if (within == FieldGrid::kPadding) continue;
        for (Index i = start; i < std::min(count, start + FieldGrid::kPadding); ++i) find(i, found);
      }
    });
    return found;
  });
}

}  // namespace

Fields::Fields(Executor& executor, const FieldGrid& grid, std::vector<double> orders, HistoryKind history,
               std::uint64_t seed, std::span<const double> mask)
    : executor_(executor),
      grid_(grid),
      orders_(std::move(orders)),
      seed_(seed),
      now_(executor, grid, species()),
      next_(executor, grid, species()),
      mask_(executor, grid, mask.empty() ? 0 : 1),
      state_copy_(executor, grid),
      histories_(orders_.size()) {
  if (!mask.empty()) upload(mask_, 0, mask);
  for (int i = 0; i < species(); ++i) {
    if (orders_[i] < 1) histories_[i].emplace(executor, grid, orders_[i], history);
  }
  // The mask wraps round where the first species does.
  for (int face = 0; face < 6; ++face) {
    grid_.layout.boundaries[species()][face] = std::min(grid.layout.boundaries[0][face], Boundary::NoFlux);
  }
}

void Fields::upload(const Planes& planes, int plane, std::span<const double> values) {
  invalidate_sample();
  values = values.subspan(grid_.own(executor_).first_cell(), grid_.own(executor_).count());
  with_precision(grid_.precision, [&]<class T>(T) {
    std::vector<T> converted(values.size());
    std::ranges::transform(values, converted.begin(), narrowed<T>);
    executor_.upload(planes.own_bytes(plane).data(), converted.data(), converted.size() * sizeof(T));
  });
}

void Fields::set_values(Variables variables, const BoundaryValues& boundary_values) {
  invalidate_sample();
  variables_ = std::move(variables);
  boundary_values_ = boundary_values;
}

Bindings Fields::bindings(const Clock& clock) const {
  Bindings bindings{
      .variables = variables_,
      .boundary_values = boundary_values_,
      .keys = {noise_key(seed_, Stream::FormulaNoise, 0), noise_key(seed_, Stream::FormulaStepNoise, clock.step)},
      .layers = grid_.own(executor_),
      .step = clock.step};
  bindings.variables[variable::kTime] = clock.time();
  bindings.variables[variable::kTimeStep] = clock.time_step;
  for (int i = 0; i < species(); ++i) {
    bindings.inputs.push_back(now_[i]);
    bindings.outputs.push_back(next_[i]);
  }
  bindings.inputs.push_back(mask());
  return bindings;
}

void Fields::bind_state_copy(Bindings& bindings) {
  state_copy_.grow_to(species());
  for (int i = 0; i < species(); ++i) bindings.outputs.push_back(state_copy_[i]);
}

void Fields::copy_state_to(Planes& copy) {
  if (std::exchange(has_state_copy_, false)) return std::swap(copy, state_copy_);
  copy.grow_to(species());
  copy_planes(copy, now_);
}

void Fields::copy_state_from(const Planes& copy) {
  invalidate_sample();
  copy_planes(now_, copy);
}

void Fields::copy_planes(const Planes& to, const Planes& from) {
  for (int s = 0; s < species(); ++s)
    executor_.copy(to.own_bytes(s).data(), from.own_bytes(s).data(), to.own_bytes(s).size());
}

void Fields::fetch_sample() {
  if (!sample_) sample_ = std::make_unique<StateSample<double>>();
  with_precision(grid_.precision, [&]<class T>(T) {
    const auto& staged = *static_cast<const StateSample<T>*>(executor_.staging());
    const int cells = StateSample<T>::cell_count(grid_.layout, species());
    std::transform(staged.extremes, staged.extremes + species(), sample_->extremes,
                   [](const Extremes<T>& found) { return widened(found, 0); });
    std::copy_n(staged.cells, cells, sample_->cells);
    std::copy_n(staged.values, cells * species() * StateSample<T>::kStar, sample_->values);
  });
}

std::vector<double> Fields::sampled_taps(const Program& program, std::span<const Index> cells) const {
  if (!has_sample_ || !program.is_star() ||
      !std::ranges::equal(cells, std::span(sample_->cells, StateSample<double>::cell_count(grid_.layout, species()))))
    return {};
  Arguments<double> positions;
  positions.layout = grid_.layout;
  std::vector<double> values;
  values.reserve(cells.size() * program.taps().size());
  for (int nth = 0; nth < std::ssize(cells); ++nth) {
    for (const Tap& tap : program.taps()) {
      values.push_back(tap.is_position() ? read_tap(positions, tap, cell_at(grid_.layout.cells, cells[nth]))
                                         : sample_->values[StateSample<double>::place_of(nth, tap, species())]);
    }
  }
  return values;
}

void Fields::end_pass(bool has_sample) {
  has_state_copy_ = has_sample;
  // The extremes of a StateSample ignore the mask.
  has_sample_ = has_sample && mask() == nullptr;
  if (has_sample_) fetch_sample();
  for (int i = 0; i < species(); ++i) {
    if (histories_[i]) histories_[i]->record(now_[i], next_[i]);
  }
  std::swap(now_, next_);
}

std::unique_ptr<Pass> Fields::prepare(const Graph& graph, std::span<const int> outputs, PassOptions options) const {
  Program program(graph, outputs);
  for (int axis = 0; axis < 3; ++axis) {
    if (program.reach()[axis] <= grid_.layout.cells[axis]) continue;
    throw InputError("the equations reach " + std::to_string(program.reach()[axis]) + " cells along " + "xyz"[axis] +
                     ", where the grid has " + std::to_string(grid_.layout.cells[axis]) +
                     ". Raise the resolution or the size");
  }
  return make_pass(executor_, grid_, std::move(program), options);
}

std::unique_ptr<Pass> Fields::prepare_formula(const Graph& formulas, int formula, const Discretisation& discretisation,
                                              int species) const {
  Discretiser discretiser(formulas, discretisation);
  const int wall = discretiser.graph().variable(variable::kWallValue + species);
  const int output = discretiser.masked(discretiser.discretise(formula), wall);
  return prepare(discretiser.graph(), {&output, 1}, {.is_rare = true});
}

void Fields::evaluate(Pass& formula, const Clock& clock, void* out) const {
  Bindings bound = bindings(clock);
  bound.outputs = {out};
  formula.run(bound, 1);
}

void Fields::assign(int species, Pass& formula, const Clock& clock) {
  // The noise of step 0 is reserved for the equations.
  Clock before = clock;
  before.step = before.base_step = -1;
  evaluate(formula, before, next_[species]);
  invalidate_sample();
  executor_.copy(now_.own_bytes(species).data(), next_.own_bytes(species).data(), now_.own_bytes(species).size());
  executor_.wait();
}

void Fields::assign_plane(int species, const void* plane) {
  invalidate_sample();
  with_precision(grid_.precision, [&]<class T>(T) {
    for_each_cell(executor_, grid_.own(executor_),
                  CopyWithin<T>{static_cast<const T*>(plane), now_.as<T>(species), mask_.as<T>()});
  });
}

void Fields::paint(int species, const Capsule& capsule, double value) {
  invalidate_sample();
  const CellBox box = capsule.within(grid_.own(executor_));
  with_precision(grid_.precision, [&]<class T>(T) {
    for_each_cell(executor_, box.cells,
                  PaintCapsule<T>{capsule, box.corner, grid_.layout.cells, narrowed<T>(value), now_.as<T>(species),
                                  mask_.as<T>()});
  });
}

Extremes<double> Fields::extremes(const void* plane) const {
  const Slab own = grid_.own(executor_);
  for (int i = 0; i < species() && has_sample_; ++i) {
    if (plane == now_[i]) return sample_->extremes[i];
  }
  return merged(executor_, with_precision(grid_.precision, [&]<class T>(T) {
                  const FindExtremes<T> find{own_part<T>(plane, own), own_part<T>(mask(), own)};
                  return widened(executor_.on_gpu() ? reduce(executor_, own.count(), find)
                                                    : find_on_cpu(executor_, own.count(), find),
                                 own.first_cell());
                }));
}

MeanAndDeviation Fields::mean_and_deviation(const void* plane, double near_mean) const {
  const Slab own = grid_.own(executor_);
  const Moments moments =
      merged(executor_, with_precision(grid_.precision, [&]<class T>(T) {
               return reduce(executor_, own.count(),
                             SumMoments<T>{own_part<T>(plane, own), own_part<T>(mask(), own), near_mean});
             }));
  const double excess = moments.sum / moments.count;
  return {near_mean + excess, std::sqrt(std::max(0.0, moments.sum_of_squares / moments.count - excess * excess))};
}

void Fields::list_state(StateVisitor& visitor, std::span<const std::string> names) {
  if (visitor.overwrites()) invalidate_sample();
  for (int i = 0; i < species(); ++i) {
    now_.list_plane(visitor, "species_" + names[i], i);
    if (histories_[i]) histories_[i]->list_state(visitor, "history_" + std::to_string(i) + "_");
  }
}

}  // namespace dynascope::reaction
