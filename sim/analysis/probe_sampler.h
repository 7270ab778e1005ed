// Samples a run's probes.
//
// They are sampled at fixed multiples of the step count, so a window and a headless run record the same numbers, and
// they change nothing in the run.
#pragma once

#include <map>

#include "kernels/analysis/histogram.h"
#include "kernels/analysis/scalars.h"
#include "sim/analysis/picking.h"
#include "sim/analysis/probe_record.h"
#include "sim/analysis/tracker.h"
#include "sim/engine/run.h"

namespace dynascope {

class ProbeSampler {
 public:
  // What a snapshot needs for features to keep their tracks.
  using TrackerStates = std::vector<std::pair<Probe, Tracker::State>>;

  ProbeSampler(Executor& executor, std::size_t max_rows);

  // Probes whose measurement is unchanged keep their records.
  void set(Run& run, const std::vector<Probe>& probes);
  // As Run::advance, with every sample that is due on the way.
  void advance(Run& run, Index max_steps, const Moment& stop = {});
  // Brings the records' present values and curves up to date.
  void refresh(Run& run);

  [[nodiscard]] const ProbeRecords& records() const { return records_; }
  // Null for a probe that tracks nothing.
  [[nodiscard]] const Tracker::State* tracks(const std::string& name) const;
  // It lasts until the next call.
  std::optional<Tracker::LabelFields> label_fields(Run& run, const Probe& probe);

  // Where the item that a probe follows is now.
  static std::optional<Item> find_item(Run& run, const ProbeRecord& record);

  [[nodiscard]] TrackerStates memory() const;
  // For a run that has been restored from the same snapshot.
  void restore_trackers(Run& run, const TrackerStates& memory);
  // Takes another branch's records, or with none starts afresh.
  void take_records(const ProbeRecords& records);
  void drop_after(Index step);

 private:
  struct PendingSample {
    std::size_t record;
    Index step;
    double time;
    bool is_sample;
    int parts;
    double cell_size;
  };

  void sample(Run& run);
  void measure_all(Run& run, bool is_sample);
  void measure_regions(Run& run, const std::vector<std::size_t>& indices, bool is_sample);
  void measure_one(Run& run, ProbeRecord& record, bool is_sample);
  // Stores any failure in those records' `problem`.
  template <class Work>
  void attempt(Run& run, std::span<const std::size_t> indices, Work work);
  void measure_field(Run& run, ProbeRecord& record, bool is_sample);
  static void measure_item(Run& run, ProbeRecord& record);
  void count_features(Run& run, ProbeRecord& record, const analysis::Scalars& scalars, const GridShape& grid,
                      bool is_sample);
  void fetch_regions();
  void keep(ProbeRecord& record, Index step, double time) const;

  Executor& executor_;
  std::size_t max_rows_;
  ProbeRecords records_;
  std::map<std::string, Tracker> trackers_;
  analysis::Histogram histogram_;
  // The results of points and boxes stay on the device for a while, so that sampling does not make the solver wait.
  Buffer<analysis::BoxSums> parts_;
  Index pending_parts_ = 0;
  std::vector<PendingSample> pending_;
};

}  // namespace dynascope
