#include "sim/analysis/probe_sampler.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "kernels/core/error.h"
#include "sim/analysis/feature_rule.h"
#include "sim/analysis/measures.h"
#include "sim/analysis/picking.h"

namespace dynascope {
namespace {

constexpr Index kMinRoomForParts = 4096;
constexpr const char* kOutside = "it lies outside the domain, or in a solid";

int component_of(const Probe& probe) {
  const std::string& component = probe.settings.word("component");
  return component == "length" ? analysis::Scalars::kLength : component[0] - 'x';
}

// With the cells that are no part of the domain left out.
struct MaskedField : FieldView {
  const std::uint8_t* excluded;
};

// It need be right only near `reaches`, if there are any.
MaskedField masked_field(Run& run, const Probe& probe, std::span<const Box> reaches = {}) {
  Simulation& simulation = run.simulation();
  const std::string& source = probe.settings.word("source");
  // A transform needs every cell.
  const std::uint8_t* excluded = probe.type == "spectrum" ? nullptr : simulation.excluded_cells(source, reaches);
  return {reaches.empty() ? simulation.field(source) : simulation.field_near(source, reaches), excluded};
}

analysis::Scalars scalars_of(const Probe& probe, const MaskedField& field) {
  return {field.samples, field.grid.points, component_of(probe), field.excluded};
}

// Null if the run does not have it now.
const Output* source_of(Run& run, const Probe& probe) {
  const Output* output = run.scene().type->find_output(probe.settings.word("source"));
  return output != nullptr && run.simulation().offers(output->quantity.name) ? output : nullptr;
}

// Those of its fields, which all lie on one grid.
int dimensions_for(Run& run, const Probe& probe) {
  if (probe.type != "box" && probe.type != "features") return 0;
  for (const Output& output : run.scene().type->outputs) {
    if (!output.is_field() || !run.simulation().offers(output.quantity.name)) continue;
    const GridShape grid = run.simulation().field_near(output.quantity.name, std::array{Box{}}).grid;
    const Double3 size = probe.type == "box" ? reach_of(probe, run.simulation().bounds()).size() : Double3{1, 1, 1};
    return GridShape{lower_corner(grid.points, Int3{1 + (size.x != 0), 1 + (size.y != 0), 1 + (size.z != 0)})}
        .dimensions();
  }
  return 0;
}

}  // namespace

ProbeSampler::ProbeSampler(Executor& executor, std::size_t max_rows)
    : executor_(executor), max_rows_(max_rows), histogram_(executor), parts_(executor) {}

void ProbeSampler::set(Run& run, const std::vector<Probe>& probes) {
  ProbeRecords records;
  std::map<std::string, Tracker> trackers;
  for (const Probe& probe : probes) {
    const ProbeRecord* earlier = record_of(records_, probe);
    records.push_back(earlier != nullptr ? *earlier
                                         : blank_record(*run.scene().type, probe, dimensions_for(run, probe)));
    records.back().probe = probe;
    if (probe.type != "features") continue;
    Tracker& tracker = trackers.try_emplace(probe.name, executor_).first->second;
    if (earlier != nullptr) tracker.state = trackers_.at(earlier->probe.name).state;
  }
  records_ = std::move(records);
  trackers_ = std::move(trackers);
  sample(run);
  fetch_regions();
}

void ProbeSampler::advance(Run& run, Index max_steps, const Moment& stop) {
  for (const Index start = run.clock().step;
       !run.fault() && run.clock().step - start < max_steps && !run.reached(stop);) {
    Index steps = max_steps - (run.clock().step - start);
    for (const ProbeRecord& record : records_) {
      if (!is_recorded(record.probe)) continue;
      const Index every = record.probe.settings.integer("every");
      steps = std::min(steps, every - run.clock().step % every);
    }
    run.advance(steps, stop);
    sample(run);
  }
  fetch_regions();
}

void ProbeSampler::sample(Run& run) {
  if (!run.fault()) measure_all(run, true);
}

void ProbeSampler::refresh(Run& run) {
  measure_all(run, false);
  fetch_regions();
}

template <class Work>
void ProbeSampler::attempt(Run& run, std::span<const std::size_t> indices, Work work) {
  const Probe& probe = records_[indices[0]].probe;
  std::string problem;
  for (const std::size_t i : indices) {
    records_[i].problem.clear();
    records_[i].curve.clear();
    std::ranges::fill(records_[i].values, kUndefined);
  }
  try {
    if (source_of(run, probe) == nullptr) throw InputError("these settings give no " + probe.settings.word("source"));
    return work();
  } catch (const InputError& error) {
    problem = error.what();
  } catch (const ResourceError& error) {
    // A lack of memory or of a library should not cost the run. A failed GPU shows again here.
    executor_.wait();
    problem = error.what();
  }
  fetch_regions();
  for (const std::size_t i : indices) {
    std::ranges::fill(records_[i].values, kUndefined);
    records_[i].problem = problem;
  }
}

void ProbeSampler::measure_all(Run& run, bool is_sample) {
  std::map<std::pair<std::string, int>, std::vector<std::size_t>> regions;
  for (std::size_t i = 0; i < records_.size(); ++i) {
    const Probe& probe = records_[i].probe;
    if (is_sample && !(is_recorded(probe) && run.clock().step % probe.settings.integer("every") == 0)) continue;
    if (probe.type == "point" || probe.type == "box") {
      const int block = run.simulation().block_holding(reach_of(probe, run.simulation().bounds()));
      regions[{probe.settings.word("source"), block}].push_back(i);
    } else {
      attempt(run, std::array{i}, [&] { measure_one(run, records_[i], is_sample); });
    }
  }
  for (const auto& of_source : regions)
    attempt(run, of_source.second, [&] { measure_regions(run, of_source.second, is_sample); });
}

// Those of one field go together, since a launch costs as much as a small solver's step.
void ProbeSampler::measure_regions(Run& run, const std::vector<std::size_t>& indices, bool is_sample) {
  static_assert(kMaxProbes <= analysis::RegionReader::kMaxRegions);
  const Box domain = run.simulation().bounds();
  std::vector<Box> reaches(indices.size());
  std::ranges::transform(indices, reaches.begin(), [&](std::size_t i) { return reach_of(records_[i].probe, domain); });
  const MaskedField field = masked_field(run, records_[indices[0]].probe, reaches);
  analysis::RegionReader reader(field.samples, field.grid.points, field.excluded);
  std::vector<PendingSample> added;
  for (std::size_t k = 0; k < indices.size(); ++k) {
    const Probe& probe = records_[indices[k]].probe;
    const bool is_box = probe.type == "box";
    auto [region, cell_size] =
        is_box ? box_in_grid(field.grid, reaches[k], domain) : BoxInGrid{{field.grid.place_of(reaches[k].low)}, 1};
    region.component = component_of(probe);
    const int parts = is_box || covers(field.grid, reaches[k].low) ? reader.add(region) : 0;
    added.push_back({indices[k], run.clock().step, run.clock().time(), is_sample, parts, cell_size});
  }
  if (pending_parts_ + reader.parts() > parts_.size() || std::ssize(pending_) > parts_.size()) fetch_regions();
  parts_.reserve_uninitialised(std::max<Index>(kMinRoomForParts, reader.parts()));
  reader.run(executor_, parts_.data() + pending_parts_);
  pending_parts_ += reader.parts();
  pending_.insert(pending_.end(), added.begin(), added.end());
}

void ProbeSampler::keep(ProbeRecord& record, Index step, double time) const {
  record.samples.put(step, time, record.values);
  record.samples.keep_at_most(max_rows_);
}

void ProbeSampler::fetch_regions() {
  const std::vector<PendingSample> all = std::exchange(pending_, {});
  const std::vector<analysis::BoxSums> parts = parts_.to_host(std::exchange(pending_parts_, 0));
  auto part = parts.begin();
  for (const PendingSample& awaited : all) {
    analysis::BoxSums sums;
    for (int i = 0; i < awaited.parts; ++i) sums.merge(*part++);
    ProbeRecord& record = records_[awaited.record];
    if (sums.weight == 0) {
      std::ranges::fill(record.values, kUndefined);
      record.problem = kOutside;
      continue;
    }
    record.problem.clear();
    record.values = {sums.sum / sums.weight, sums.low, sums.high, sums.sum * awaited.cell_size};
    record.values.resize(record.columns.size());
    if (awaited.is_sample) keep(record, awaited.step, awaited.time);
  }
}

void ProbeSampler::measure_one(Run& run, ProbeRecord& record, bool is_sample) {
  record.probe.type == "item" ? measure_item(run, record) : measure_field(run, record, is_sample);
  if (is_sample) keep(record, run.clock().step, run.clock().time());
}

std::optional<Item> ProbeSampler::find_item(Run& run, const ProbeRecord& record) {
  const Settings& settings = record.probe.settings;
  const Output* output = source_of(run, record.probe);
  if (output == nullptr) return std::nullopt;
  if (settings.integer("id") >= 0) return numbered_item(run, *output, settings.integer("id"));
  return nearest_item(run, *output, output->attributes[record.main_column].on, settings.vector("at"));
}

void ProbeSampler::measure_item(Run& run, ProbeRecord& record) {
  const Output& output = *source_of(run, record.probe);
  const int number = record.probe.settings.integer("id");
  const std::optional<Item> item = find_item(run, record);
  if (!item)
    throw InputError(fmt::format("{} has none{} now", output.quantity.name,
                                 number >= 0 ? fmt::format(" with the id {}", number) : ""));
  record.values = item->values;
  record.values.insert(record.values.end(), {item->place.x, item->place.y, item->place.z});
}

void ProbeSampler::measure_field(Run& run, ProbeRecord& record, bool is_sample) {
  const Probe& probe = record.probe;
  const Settings& settings = probe.settings;
  Simulation& simulation = run.simulation();
  const std::string& source = settings.word("source");
  const MaskedField field = probe.type == "line"
                                ? masked_field(run, probe, std::array{reach_of(probe, simulation.bounds())})
                                : masked_field(run, probe);
  const analysis::Scalars scalars = scalars_of(probe, field);
  if (probe.type == "line") {
    record.curve =
        profile(executor_, scalars, field.grid, reach_of(probe, simulation.bounds()), settings.integer("samples"));
    if (record.curve.empty()) throw InputError(kOutside);
  } else if (probe.type == "histogram") {
    const Range locked{settings.single("minimum"), settings.single("maximum")};
    record.curve = histogram(histogram_, scalars, settings.integer("bins"),
                             settings.word("range") == "locked" ? std::optional(locked) : std::nullopt);
    if (record.curve.empty()) throw InputError("its range is empty");
  } else if (probe.type == "spectrum") {
    record.curve = field_spectrum(executor_, scalars, field.grid.spacing, simulation.periodic_axes(source));
  } else {
    count_features(run, record, scalars, field.grid, is_sample);
  }
}

void ProbeSampler::count_features(Run& run, ProbeRecord& record, const analysis::Scalars& scalars,
                                  const GridShape& grid, bool is_sample) {
  Tracker& tracker = trackers_.at(record.probe.name);
  const TrackSample& seen = tracker.detect(scalars, grid, rule_of(run, record.probe), run.clock());
  std::vector<double> sizes(seen.features.size());
  std::ranges::transform(seen.features, sizes.begin(), [&](const TrackedFeature& feature) {
    return static_cast<double>(feature.cells) * seen.cell_size;
  });
  std::ranges::sort(sizes, std::greater());
  for (const double size : sizes) record.curve.emplace_back(record.curve.size() + 1, size);
  const auto count = static_cast<double>(sizes.size());
  const double total = std::reduce(sizes.begin(), sizes.end());
  record.values = {count, sizes.empty() ? kUndefined : total / count, sizes.empty() ? kUndefined : sizes[0], total};
  if (is_sample && (tracker.state.history.empty() || tracker.state.history.back()->step < seen.step)) tracker.keep();
}

const Tracker::State* ProbeSampler::tracks(const std::string& name) const {
  return trackers_.contains(name) ? &trackers_.at(name).state : nullptr;
}

std::optional<Tracker::LabelFields> ProbeSampler::label_fields(Run& run, const Probe& probe) {
  const ProbeRecord* record = record_of(records_, probe);
  if (probe.type != "features" || record == nullptr || source_of(run, probe) == nullptr) return std::nullopt;
  const MaskedField field = masked_field(run, probe);
  Tracker& tracker = trackers_.at(record->probe.name);
  try {
    tracker.detect(scalars_of(probe, field), field.grid, rule_of(run, probe), run.clock());
  } catch (const InputError&) {
    return std::nullopt;  // its record says why
  }
  return tracker.label_fields(scalars_of(probe, field), field.grid, rule_of(run, probe));
}

ProbeSampler::TrackerStates ProbeSampler::memory() const {
  TrackerStates memory;
  for (const ProbeRecord& record : records_) {
    if (const Tracker::State* state = tracks(record.probe.name)) memory.emplace_back(record.probe, *state);
  }
  return memory;
}

void ProbeSampler::restore_trackers(Run& run, const TrackerStates& memory) {
  for (const ProbeRecord& record : records_) {
    if (record.probe.type != "features") continue;
    const auto found =
        std::ranges::find_if(memory, [&](const auto& each) { return measure_alike(each.first, record.probe); });
    trackers_.at(record.probe.name).state = found == memory.end() ? Tracker::State{} : found->second;
  }
  sample(run);
  fetch_regions();
}

void ProbeSampler::take_records(const ProbeRecords& records) {
  for (ProbeRecord& record : records_) {
    const ProbeRecord* other = record_of(records, record.probe);
    record.samples = other != nullptr ? other->samples : SampleTable(record.columns.size());
  }
}

void ProbeSampler::drop_after(Index step) {
  for (ProbeRecord& record : records_) record.samples.drop_after(step);
}

}  // namespace dynascope
