#include "sim/analysis/saved_probes.h"

#include "kernels/core/error.h"
#include "sim/analysis/feature_rule.h"

namespace dynascope {
namespace {

using analysis::kWordBits;
using analysis::Word;

// Every number of a tracker's is exact in a double. A list is its length and then its items.
class Packer {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (numbers.push_back(static_cast<double>(values)), ...);
  }
  template <class Item, class Each>
  void list(const std::vector<Item>& items, Each each) {
    (*this)(items.size());
    for (const Item& item : items) each(item);
  }

  std::vector<double> numbers;
};

class Unpacker {
 public:
  explicit Unpacker(std::span<const double> numbers) : rest_(numbers) {}

  template <class... Values>
  void operator()(Values&... values) {
    ((values = static_cast<Values>(next())), ...);
  }
  template <class Item, class Each>
  void list(std::vector<Item>& items, Each each) {
    const double count = next();
    require(count >= 0 && count <= static_cast<double>(rest_.size()));
    items.resize(static_cast<std::size_t>(count));
    for (Item& item : items) each(item);
  }
  static void require(bool holds) {
    if (!holds) throw InputError("the checkpoint's tracks are damaged. Resume it in another folder");
  }

 private:
  double next() {
    require(!rest_.empty());
    return std::exchange(rest_, rest_.subspan(1)).front();
  }

  std::span<const double> rest_;
};

// A tracker's state, with the cells that its last sample's features covered in place of their labels.
struct SavedState {
  Int3 cells;
  std::vector<Word> covered;
  Tracker::State state;
};

// These two list the numbers once, for both ways.
template <class Archive, class Sample>
void transfer_sample(Archive& archive, Sample& sample) {
  archive(sample.step, sample.time, sample.cell_size);
  archive.list(sample.features,
               [&](auto& each) { archive(each.track, each.cells, each.centre.x, each.centre.y, each.centre.z); });
  archive.list(sample.events, [&](auto& each) { archive(each.kind, each.track, each.other); });
}

template <class Archive, class EachSample>
void transfer(Archive& archive, SavedState& saved, EachSample each_sample) {
  Tracker::State& state = saved.state;
  archive(saved.cells.x, saved.cells.y, saved.cells.z, state.last_track, state.rows, state.has_forgotten);
  archive.list(saved.covered, [&](auto& word) { archive(word); });
  archive.list(state.tracks, [&](auto& track) { archive(track); });
  archive.list(state.history, each_sample);
}

std::shared_ptr<analysis::Labelling> labelled(Executor& executor, const SavedState& saved,
                                              analysis::Neighbourhood around) {
  const Int3 words = analysis::words_for(saved.cells);
  Unpacker::require(std::min({words.x, words.y, words.z}) > 0 && cell_count(words) == std::ssize(saved.covered));
  std::vector<float> values(cell_count(saved.cells));
  for (Index i = 0; i < std::ssize(values); ++i) {
    const Index x = i % saved.cells.x;
    values[i] = static_cast<float>(saved.covered[i / saved.cells.x * words.x + x / kWordBits] >> x % kWordBits & 1U);
  }
  Buffer<float> field(executor);
  field.assign(values);
  const auto labelling = std::make_shared<analysis::Labelling>(executor);
  labelling->label({{field.data(), 1}, saved.cells}, {0.5F}, around);
  executor.wait();
  Unpacker::require(labelling->count() + 1 == std::ssize(saved.state.tracks));
  return labelling;
}

}  // namespace

void save_tracks(Executor& executor, const ProbeSampler& sampler, CheckpointRecords& records) {
  for (const auto& [probe, state] : sampler.memory()) {
    if (!state.labelling) continue;
    const analysis::Runs runs = state.labelling->runs();
    SavedState saved{runs.cells, downloaded(executor, runs.bits, cell_count(analysis::words_for(runs.cells))), state};
    Packer packer;
    transfer(packer, saved, [&](const auto& sample) { transfer_sample(packer, *sample); });
    records["tracks." + probe.name] = std::move(packer.numbers);
  }
}

void restore_tracks(Run& run, ProbeSampler& sampler, const CheckpointRecords& records) {
  ProbeSampler::TrackerStates memory;
  for (const Probe& probe : run.scene().view.probes) {
    const auto found = records.find("tracks." + probe.name);
    if (found == records.end() || probe.type != "features") continue;
    SavedState saved;
    Unpacker unpacker(found->second);
    transfer(unpacker, saved, [&](auto& held) {
      TrackSample sample{};
      transfer_sample(unpacker, sample);
      held = std::make_shared<const TrackSample>(std::move(sample));
    });
    saved.state.labelling = labelled(run.executor(), saved, rule_of(run, probe).around);
    memory.emplace_back(probe, std::move(saved.state));
  }
  sampler.restore_trackers(run, memory);
}

void save_samples(const ProbeSampler& sampler, CheckpointRecords& records) {
  for (const ProbeRecord& record : sampler.records()) {
    std::vector<double>& cells = records["samples." + record.probe.name];
    for (std::size_t i = 0; i < record.samples.size(); ++i)
      std::ranges::copy(record.samples.row(i), std::back_inserter(cells));
  }
}

void restore_samples(ProbeSampler& sampler, const CheckpointRecords& records) {
  ProbeRecords all = sampler.records();
  for (ProbeRecord& record : all) {
    const auto found = records.find("samples." + record.probe.name);
    if (found == records.end()) continue;
    const std::size_t width = 2 + record.columns.size();
    record.samples = SampleTable(record.columns.size());
    for (std::span cells(found->second); cells.size() >= width; cells = cells.subspan(width))
      record.samples.put(std::llround(cells[0]), cells[1], cells.subspan(2, width - 2));
  }
  sampler.take_records(all);
}

}  // namespace dynascope
