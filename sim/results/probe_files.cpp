#include "sim/results/probe_files.h"

#include <fmt/format.h>

#include "sim/engine/series.h"
#include "sim/scene/manifest.h"

namespace dynascope {
namespace {

std::string curve_csv(const std::string& across, const std::string& up, const Points& points) {
  std::string text = across + "," + up + "\n";
  for (const auto& [x, y] : points) text += fmt::format("{},{}\n", x, y);
  return text;
}

Series series_of(const SampleTable& samples) {
  Series series;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const std::span<const double> row = samples.row(i);
    series.push_back({static_cast<Index>(row[0]), row[1], {row.begin() + 2, row.end()}});
  }
  return series;
}

// The tables of tracks and of events.
std::array<std::string, 2> tracks_csv(const Tracker::State& state) {
  constexpr std::array kKinds = {"birth", "death", "split", "merge"};
  std::string tracks = "step,time,track,cells,size,x,y,z\n";
  std::string events = "step,time,event,track,other\n";
  for (const auto& sample : state.history) {
    for (const auto& [track, cells, centre] : sample->features) {
      tracks += fmt::format("{},{},{},{},{:.9g},{:.9g},{:.9g},{:.9g}\n", sample->step, sample->time, track, cells,
                            static_cast<double>(cells) * sample->cell_size, centre.x, centre.y, centre.z);
    }
    for (const auto& [kind, track, other] : sample->events) {
      events += fmt::format("{},{},{},{},{}\n", sample->step, sample->time, kKinds.at(static_cast<int>(kind)), track,
                            other == 0 ? "" : std::to_string(other));
    }
  }
  return {std::move(tracks), std::move(events)};
}

}  // namespace

std::size_t probe_rows_that_fit(const std::vector<Probe>& probes, int runs) {
  // With its copies and its text, and leaving most of the memory to the solver.
  constexpr std::size_t kBytesForARow = 1000;
  constexpr std::size_t kMinRows = 2'000'000;
  const auto recorded = static_cast<std::size_t>(std::ranges::count_if(probes, is_recorded));
  return recorded == 0 ? 0 : std::max(kMinRows, free_memory(Backend::Cpu) / kBytesForARow / recorded) / runs;
}

std::vector<std::string> probe_file_names(const Probe& probe) {
  const std::string stem = "probe." + probe.name;
  if (probe.type == "features") return {stem + ".csv", stem + ".tracks.csv", stem + ".events.csv"};
  if (is_recorded(probe)) return {stem + ".csv", stem + ".spectrum.csv"};
  return {stem + ".csv"};
}

std::vector<std::string> write_probe_files(const Path& folder, const ProbeSampler& sampler) {
  std::vector<std::string> notes;
  for (const ProbeRecord& record : sampler.records()) {
    const std::string& name = record.probe.name;
    if (!record.problem.empty()) notes.push_back(fmt::format("The probe {} has no value: {}.", name, record.problem));
    const auto write = [&, files = probe_file_names(record.probe)](std::size_t index, const std::string& text) {
      write_file(claim_file(folder, files.at(index)), text);
    };
    write(0, is_recorded(record.probe) ? format_csv(record.columns, series_of(record.samples))
                                       : curve_csv(record.across.name, record.up.name, record.curve));
    if (const Tracker::State* state = sampler.tracks(name)) {
      const auto [tracks, events] = tracks_csv(*state);
      write(1, tracks);
      write(2, events);
      if (state->has_forgotten)
        notes.push_back(fmt::format("The tracks of {} start at step {}: only the last {} rows or so are kept.", name,
                                    state->history.front()->step, Tracker::kMaxRows));
    } else if (is_recorded(record.probe)) {
      write(1, curve_csv("frequency", "amplitude", record.spectrum().amplitudes));
    }
  }
  return notes;
}

void read_probe_files(const Path& folder, ProbeSampler& sampler) {
  ProbeRecords records = sampler.records();
  for (ProbeRecord& record : records) {
    const Path file = folder / probe_file_names(record.probe)[0];
    if (!is_recorded(record.probe) || read_start(file, 1).empty()) continue;
    for (const SeriesRow& row : parse_csv(record.columns, read_file(file, std::numeric_limits<std::size_t>::max())))
      record.samples.put(row.step, row.time, row.metrics);
  }
  sampler.take_records(records);
}

}  // namespace dynascope
