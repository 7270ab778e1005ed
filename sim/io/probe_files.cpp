#include "sim/io/probe_files.h"

#include <fmt/format.h>

#include "sim/core/series.h"

namespace dynascope {
namespace {

std::string curve_csv(const std::string& across, const std::string& up, const Points& points) {
  std::string text = across + "," + up + "\n";
  for (const auto& [x, y] : points) text += fmt::format("{},{}\n", x, y);
  return text;
}

Series series_of(const Samplings& samplings) {
  Series series;
  for (std::size_t i = 0; i < samplings.size(); ++i) {
    const std::span<const double> row = samplings.row(i);
    series.push_back({static_cast<Index>(row[0]), row[1], {row.begin() + 2, row.end()}});
  }
  return series;
}

void write_tracks(const Path& stem, const Tracker::State& state) {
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
  write_file(stem.string() + ".tracks.csv", tracks);
  write_file(stem.string() + ".events.csv", events);
}

}  // namespace

std::vector<std::string> write_probe_files(const Path& folder, const Instruments& instruments) {
  std::vector<std::string> notes;
  for (const ProbeRecord& record : instruments.records()) {
    const std::string& name = record.probe.name;
    if (!record.problem.empty()) notes.push_back(fmt::format("The probe {} has no value: {}.", name, record.problem));
    write_file(folder / ("probe." + name + ".csv"), is_recorded(record.probe)
                                                        ? format_csv(record.columns, series_of(record.samplings))
                                                        : curve_csv(record.across.name, record.up.name, record.curve));
    if (const Tracker::State* state = instruments.tracks(name)) {
      write_tracks(folder / ("probe." + name), *state);
      if (state->has_forgotten)
        notes.push_back(fmt::format("The tracks of {} start at step {}: only the last {} rows or so are kept.", name,
                                    state->history.front()->step, Tracker::kMostRows));
    } else if (is_recorded(record.probe)) {
      write_file(folder / ("probe." + name + ".spectrum.csv"),
                 curve_csv("frequency", "amplitude", record.spectrum().amplitudes));
    }
  }
  return notes;
}

void read_probe_files(const Path& folder, Instruments& instruments) {
  ProbeRecords records = instruments.records();
  for (ProbeRecord& record : records) {
    const Path file = folder / ("probe." + record.probe.name + ".csv");
    if (!is_recorded(record.probe) || read_start(file, 1).empty()) continue;
    for (const SeriesRow& row : parse_csv(record.columns, read_file(file, std::size_t{1} << 32U)))
      record.samplings.put(row.step, row.time, row.metrics);
  }
  instruments.take_records(records);
}

}  // namespace dynascope
