// A headless run: it steps from one thing due to the next, and writes the run's folder.
#include "app/overlay/film.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/charts/chart_files.h"
#include "app/charts/report.h"
#include "app/cli/output_folder.h"
#include "app/cli/ranks.h"
#include "app/cli/schedule.h"
#include "app/cli/terminal.h"
#include "kernels/core/error.h"
#include "sim/analysis/saved_probes.h"
#include "sim/base/stopwatch.h"
#include "sim/base/text.h"
#include "sim/engine/checkpoint.h"
#include "sim/engine/checkpoint_timer.h"
#include "sim/results/isosurface_export.h"
#include "sim/results/probe_files.h"
#include "sim/results/results_writer.h"
#include "sim/results/run_folder.h"
#include "sim/results/shape_export.h"

namespace dynascope {
namespace {

constexpr Index kSeriesRows = 200;

// By a trial run, since frames are to be spread evenly up to it.
Index finishing_step(Run& run) {
  Run trial(run.executor(), run.scene(), run.snapshot());
  trial.advance_to({.finished = true});
  return trial.clock().step;
}

Index frame_count(const RunOptions& options, const View& view) {
  return options.frames == 0 && options.films() ? frames_of(view.film) : options.frames;
}

class HeadlessRun {
 public:
  HeadlessRun(const RunOptions& options, const RunSetup& setup, const OutputFolder& destination, Run& run, Film* film)
      : options_(options),
        setup_(setup),
        destination_(destination),
        run_(run),
        film_(film),
        folder_(destination.folder()),
        results_(run.executor().backend(), folder_, destination.continues() ? run.clock().step + 1 : 0),
        rows_{setup.goal(), run.clock(), kSeriesRows},
        frames_{setup.goal(), run.clock(), frame_count(options, setup.view())},
        timer_(options.checkpoint_every, run.state_bytes()),
        has_checkpoint_(destination.continues()) {
    if (const double from = setup.view().film.number("from"); options.films() && from > run.clock().time())
      frames_.waits_for = from;
    rows_.widens = run.scene().type->settles;
    sampler_.set(run, setup.view().probes);
    if (frames_.count > 1 && setup.goal().finished) rows_.goal = frames_.goal = {.steps = finishing_step(run)};
    summary_.warnings = setup.warnings();
    summary_.display_path = run.executor().on_gpu() ? "none" : "cpu";
    if (film != nullptr) summary_.display_path = film->path().name();
    if (destination.continues()) take_up_records();
  }

  int execute() {
    wait_for_team();
    if (is_root_) begin_folder();
    wait_for_team();
    if (series_.empty() || !keeps_rows_) record(series_, run_);
    if (destination_.repeats()) say(fmt::format("Resuming from the checkpoint at step {}.\n", run_.clock().step));
    for (const auto& [label, value] : run_.simulation().derived()) say(fmt::format("{}: {}\n", label, value));
    collect_warnings();
    summary_.seconds = seconds_taken([&] { step_to_goal(); });
    clear_progress();
    const int signal = run_.reached(setup_.goal()) && frames_.done == frames_.count ? 0 : this->signal();
    if (run_.check_health()) {
      // First, because whoever sent the signal may not wait long.
      // A folder's checkpoint is kept up with its results, or resuming it again would discard them.
      if (signal != 0 || options_.checkpoint || has_checkpoint_) {
        flush_results();
        checkpoint(signal != 0 ? setup_.goal() : setup_.scene().end);
      }
      record(series_, run_);
      results_.add(run_);
      if (run_.scene().type->finishes && !run_.clock().is_finished) summary_.warnings.emplace_back(kUnfinished);
      if (signal == 0 && options_.films() &&
          setup_.view().film.number("from") > run_.clock().time() + run_.clock().time_step)
        warn({"The run ended before film.from, so every frame shows its end."});
      sampler_.refresh(run_);
      if (signal == 0) write_exports();
    }
    write_measurements();
    collect_warnings();
    if (is_root_) write_series(folder_, *run_.scene().type, series_);
    // A scene that ends when it is finished stays so, and then suits another input too.
    const bool keeps_goal = setup_.goal().finished && run_.reached(setup_.goal());
    if (is_root_)
      scene_file_ =
          write_own_scene(scene_ending(keeps_goal ? setup_.goal() : Moment{.steps = run_.clock().step}), folder_);
    // While the fields are being written.
    summary_.state_hash = run_.state_hash();
    results_.finish();
    wait_for_team();
    if (film_ != nullptr) film_->finish(signal == 0 && !run_.fault());
    return conclude(signal);
  }

  // Leaves what can still be written after a resource has failed.
  void salvage(const std::string& message) noexcept {
    try {
      summary_.status = "failed";
      summary_.warnings.push_back(message);
      if (!has_begun_) return;
      write_series(folder_, *run_.scene().type, series_);
      write_probe_files(folder_, sampler_);
      summary_.state_hash = run_.state_hash();
      write_summary(folder_, run_, summary_);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report
    }
  }

 private:
  [[nodiscard]] int signal() const {
    return run_.executor().communicator() != nullptr ? agreed_signal() : caught_signal();
  }

  void wait_for_team() const {
    if (Communicator* communicator = run_.executor().communicator()) communicator->barrier();
  }

  void warn(const std::vector<std::string>& sentences) {
    std::ranges::copy(sentences, std::back_inserter(summary_.warnings));
  }

  // Earlier results go only now that nothing can refuse the run.
  void begin_folder() {
    destination_.begin(run_.clock().step);
    has_begun_ = true;
    if (options_.frames > 0) remove_frames(folder_, frames_.done);
    results_.write_collection();
    scene_file_ = write_own_scene(scene_ending(setup_.goal()), folder_);
    if (scene_file_.filename() != "scene.toml")
      warn({fmt::format("scene.toml has been edited, so it is left alone. The scene of these results is {}.",
                        scene_file_.filename().string())});
  }

  // Call it before a checkpoint. The tables may then run on past the folder's checkpoint, but never fall short of it.
  void flush_results() {
    results_.finish();
    if (film_ != nullptr) film_->wait();
    if (!is_root_) return;
    write_series(folder_, *run_.scene().type, series_);
    sampler_.refresh(run_);
    write_probe_files(folder_, sampler_);
  }

  void checkpoint(const Moment& end) {
    CheckpointRecords records = {{"rows", rows_.saved()},
                                 {"last_row", {static_cast<double>(series_.back().step)}},
                                 {"frames", frames_.saved()},
                                 {"keyed_until", {keyed_until_}}};
    save_tracks(run_.executor(), sampler_, records);
    if (is_root_) claim_file(folder_, kCheckpointName);
    write_checkpoint(run_, scene_ending(end), folder_ / kCheckpointName, records);
    has_checkpoint_ = true;
  }

  void checkpoint_if_due() {
    const double start = timer_.now();
    // The fault is only looked at, so that the step at which a run is found to diverge does not depend on the wall.
    if (broadcast<int>(run_.executor(), timer_.is_due(start) ? 1 : 0) == 0 || run_.simulation().fault()) return;
    flush_results();
    try {
      checkpoint(setup_.goal());
    } catch (const ResourceError& error) {
      // A run with no room for one is still worth finishing, but other ranks would be left half way through it.
      if (run_.executor().communicator() != nullptr) throw;
      warn_once("A checkpoint failed, and the run goes on: " + as_sentence(error.what()));
    }
    timer_.note(start, timer_.now());
  }

  // So that the folder ends up as an unbroken run would leave it.
  void take_up_records() {
    CheckpointRecords records = read_checkpoint_records(folder_ / kCheckpointName);
    read_probe_files(folder_, sampler_);
    sampler_.drop_after(run_.clock().step);
    restore_tracks(run_, sampler_, records);
    if (const Path earlier = folder_ / "series.csv"; std::filesystem::exists(earlier))
      series_ = parse_csv(run_.scene().type->metrics, read_file(earlier, std::size_t{1} << 32U));
    keeps_rows_ = records["last_row"].size() == 1 && rows_.restore(records["rows"]);
    const Index last_row = keeps_rows_ ? std::llround(records["last_row"][0]) : run_.clock().step;
    std::erase_if(series_, [&](const SeriesRow& row) { return row.step > last_row; });
    if (options_.frames == 0) return;
    // If the folder's frames are the start of the sequence asked for, it is completed. Otherwise they are replaced.
    if (Schedule saved = frames_;
        saved.restore(records["frames"]) && saved.done <= count_frames(folder_) && records["keyed_until"].size() == 1) {
      frames_ = saved;
      keyed_until_ = records["keyed_until"][0];
    } else if (Schedule whole{frames_.goal, Clock{}, options_.frames};
               options_.video.empty() && setup_.view().film.number("from") == 0 &&
               whole.take_due(run_) == count_frames(folder_) && whole.done > 0) {
      frames_ = whole;
    }
    film_->take_over(frames_.done);
  }

  void write_exports() {
    if (is_root_) destination_.claim_exports();
    for (const std::string& file : options_.exports) warn(export_shapes(run_, file));
    if (!options_.isosurface.empty()) warn(export_isosurfaces(run_, setup_.view().layers, options_.isosurface));
    if (!options_.picture.empty()) film_->write_still(run_, sampler_, setup_.view(), options_.picture);
    if (options_.report.empty()) return;
    Report report(run_, setup_.view());
    report.picture = film_->still(run_, sampler_, setup_.view());
    report.charts = charts();
    const HeadlessPainting painting;
    write_report(options_.report, report);
  }

  [[nodiscard]] std::vector<Chart> charts() const {
    const BranchResults results{"", std::make_shared<Series>(series_),
                                std::make_shared<ProbeRecords>(sampler_.records())};
    return charts_of(*run_.scene().type, setup_.view(), {results}, run_.simulation().references());
  }

  void write_measurements() {
    warn(write_probe_files(folder_, sampler_));
    summary_.probes = sampler_.records();
    for (const ProbeRecord& record : summary_.probes) {
      const SampleTable& rows = record.samples;
      if (rows.size() > 0 &&
          rows.row(0)[0] > static_cast<double>(series_.front().step + record.probe.settings.integer("every")))
        warn({fmt::format("The rows of the probe {} start at step {}.", record.probe.name, rows.row(0)[0])});
    }
    if (options_.plots.empty() || !is_root_) return;
    const HeadlessPainting painting;
    for (const Chart& chart : charts()) {
      for (const std::string& format : options_.plots)
        write_chart(claim_file(folder_, plot_name(chart.name, format)), chart);
    }
  }

  // The camera keeps to the film's own even time, however coarse the steps are.
  [[nodiscard]] double time_of_frame(Index number) const {
    return frames_.moment(number).time.value_or(run_.clock().time());
  }

  void follow_keys(double time) {
    for (const auto& [key, value] : parameters_in_film(setup_.view().keys, std::exchange(keyed_until_, time), time))
      run_.edit(key, value);
  }

  void add_frames(Index count) {
    const Index first = frames_.done - count + 1;
    film_->add(run_, sampler_, count, [&](Index i) {
      const Index number = first + i;
      report_progress(number - 1);
      if (caught_signal() != 0) frames_.done = number - 1;
      return caught_signal() != 0
                 ? std::nullopt
                 : std::optional(view_in_film(setup_.view(), time_of_frame(number), frames_.progress(number)));
    });
    follow_keys(time_of_frame(frames_.done));
  }

  [[nodiscard]] Scene scene_ending(const Moment& end) const {
    Scene scene = run_.scene();
    scene.view = setup_.view();
    scene.end = end;
    scene.opens_at.reset();
    return scene;
  }

  [[nodiscard]] std::string command_to_go_on() const {
    std::string command =
        fmt::format("dynascope run {} --out {}", shell_word(folder_ / kCheckpointName), shell_word(folder_));
    if (options_.every > 0) command += fmt::format(" --every {}", options_.every);
    if (options_.frames > 0)
      command +=
          fmt::format(" --frames {} --size {}x{}", options_.frames, setup_.picture_size().x, setup_.picture_size().y);
    if (options_.frames > 0 && !options_.video.empty()) command += " --video " + shell_word(options_.video);
    for (const std::string& file : options_.exports) command += " --export " + shell_word(file);
    if (!options_.isosurface.empty()) command += " --isosurface " + shell_word(options_.isosurface);
    if (!options_.picture.empty()) command += " --picture " + shell_word(options_.picture);
    if (!options_.report.empty()) command += " --report " + shell_word(options_.report);
    if (options_.takes_still() && options_.frames == 0)
      command += fmt::format(" --size {}x{}", setup_.picture_size().x, setup_.picture_size().y);
    for (const std::string& format : options_.plots) command += " --plots " + format;
    return command;
  }

  void warn_once(const std::string& warning) {
    if (std::ranges::count(summary_.warnings, warning) == 0) summary_.warnings.push_back(warning);
    show_warnings();
  }

  void collect_warnings() {
    for (const std::string& warning : run_.simulation().warnings()) warn_once(warning);
    show_warnings();
  }

  void show_warnings() {
    for (; warnings_shown_ < summary_.warnings.size(); ++warnings_shown_) {
      say(fmt::format("Warning: {}\n", summary_.warnings[warnings_shown_]));
    }
  }

  [[nodiscard]] Moment sooner(const Moment& one, const Moment& other) const {
    if (one.time && other.time) return one.time < other.time ? one : other;
    return one.steps_from(run_.clock()) <= other.steps_from(run_.clock()) ? one : other;
  }

  void step_to_goal() {
    if (options_.films() && keyed_until_ < 0) follow_keys(run_.clock().time());
    // Batches take about a tenth of a second, so that a signal is answered soon.
    for (Index batch = 1;;) {
      write_what_is_due();
      if (run_.fault() || run_.reached(setup_.goal()) || signal() != 0) return;
      checkpoint_if_due();
      const Moment row = rows_.next();
      const Moment frame = frames_.next();
      const Index to_results = options_.every > 0 ? options_.every - run_.clock().step % options_.every : batch;
      const Index before = run_.clock().step;
      const double seconds = seconds_taken([&] {
        sampler_.advance(run_, std::min(run_.whole_strides(batch), to_results), sooner(row, frame));
        run_.executor().wait();
      });
      batch = std::clamp<Index>(std::llround(0.1 * static_cast<double>(run_.clock().step - before) / seconds), 1,
                                2 * batch);
      batch = broadcast(run_.executor(), batch);
      report_progress(frames_.done);
    }
  }

  void write_what_is_due() {
    const bool results_due = options_.every > 0 && run_.clock().step % options_.every == 0;
    const bool row_due = rows_.take_due(run_) > 0 || results_due;
    const Index frames_due = frames_.take_due(run_);
    if (run_.fault() || ((results_due || frames_due > 0) && !run_.check_health())) return;
    if (row_due) record(series_, run_);
    if (results_due) results_.add(run_);
    if (frames_due > 0) add_frames(frames_due);
  }

  void report_progress(Index frames) const {
    if (!progress_is_due()) return;
    const Index percent = 100 * (rows_.done + frames) / (kSeriesRows + frames_.count);
    show_progress(fmt::format("{}: step {}, t = {} {}",
                              rows_.goal.finished ? "Not yet finished" : fmt::format("{}% done", percent),
                              run_.clock().step, format_number(run_.clock().time()), run_.scene().type->time_unit));
  }

  int conclude(int signal) {
    summary_.status = signal != 0 ? "interrupted" : "done";
    if (const std::optional<std::string>& fault = run_.fault()) {
      summary_.status = "diverged";
      summary_.warnings.push_back(*fault);
      write_summary(folder_, run_, summary_);
      say(fmt::format("dynascope: {}.\nTo see the state before the fault: dynascope run {} --steps {} --out FOLDER\n",
                      *fault, shell_word(scene_file_), run_.last_sound_step()));
      return RunFailed;
    }
    write_summary(folder_, run_, summary_);
    if (signal != 0) {
      say(fmt::format("Stopped at step {}{}. To go on: {}\n", run_.clock().step,
                      options_.video.empty() ? "" : ", so no film was written", command_to_go_on()));
      return 128 + signal;
    }
    say(fmt::format("Done: {} steps to t = {} in {:.3g} s. The results are in {}\n", run_.clock().step,
                    trimmed(format_number(run_.clock().time()) + " " + run_.scene().type->time_unit), summary_.seconds,
                    folder_.string()));
    show_plotted_metrics();
    show_probes();
    return Success;
  }

  void show_plotted_metrics() const {
    const std::vector<Quantity>& metrics = run_.scene().type->metrics;
    const std::vector<double> values = run_.metrics();
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      if (std::isfinite(values[i]) && std::ranges::count(run_.scene().view.plotted, metrics[i].name) > 0)
        say(fmt::format("  {}: {}\n", metrics[i].label, trimmed(format_number(values[i]) + " " + metrics[i].unit)));
    }
  }

  void show_probes() const {
    for (const ProbeRecord& record : sampler_.records()) {
      if (record.columns.empty() || !record.problem.empty()) continue;
      const Quantity& column = record.columns[record.main_column];
      const double frequency = record.probe.settings.schema().has("spectrum") && record.probe.settings.flag("spectrum")
                                   ? record.spectrum().frequency
                                   : kUndefined;
      say(fmt::format(
          "  {}, {}: {}{}\n", record.probe.name, column.label,
          trimmed(format_number(record.values[record.main_column]) + " " + column.unit),
          std::isfinite(frequency) ? ", with a peak at " + format_frequency(frequency, *run_.scene().type) : ""));
    }
  }

  const RunOptions& options_;
  const RunSetup& setup_;
  const OutputFolder& destination_;
  Run& run_;
  Film* film_;
  Path folder_;
  Path scene_file_;
  bool is_root_ = is_root_rank(run_.executor());
  ResultsWriter results_;
  Series series_;
  Schedule rows_;
  Schedule frames_;
  CheckpointTimer timer_;
  bool has_checkpoint_;
  bool has_begun_ = false;   // to write in the folder
  bool keeps_rows_ = false;  // to the schedule of the run that it resumes
  ProbeSampler sampler_{run_.executor(), probe_rows_that_fit(setup_.view().probes)};
  double keyed_until_ = -1;
  Summary summary_;
  std::size_t warnings_shown_ = 0;
};

}  // namespace

int run_in_folder(const RunOptions& options, const RunSetup& setup, const OutputFolder& destination,
                  Executor& executor) {
  const std::unique_ptr<Run> run =
      destination.repeats() ? resume(executor, destination.folder() / kCheckpointName) : setup.start(executor);
  if (destination.repeats()) run->end_at(setup.goal());
  std::optional<Film> film;
  if (options.films() || options.takes_still()) {
    film.emplace(executor.backend(), setup.picture_size(), options.frames > 0 ? destination.folder() : "",
                 options.video, setup.view().film.integer("rate"));
  }
  HeadlessRun headless(options, setup, destination, *run, film ? &*film : nullptr);
  try {
    return headless.execute();
  } catch (const ResourceError& error) {
    if (executor.communicator() == nullptr) headless.salvage(error.what());
    throw;
  }
}

int run_command(const RunOptions& given, const std::string& backend) {
  const RunOptions options = with_unfinished_request(given);
  const RunSetup setup(options);
  if (ranks() != nullptr && (options.films() || options.names_files() || !setup.view().probes.empty()))
    throw InputError(
        "a run that is split over ranks has no probes, pictures or exports. Give --checkpoint, and resume that on one "
        "rank for them");
  const OutputFolder destination(options, setup, ranks());
  catch_signals();
  const int status = [&] {
    Executor executor(choose_backend(backend), 0, ranks());
    return run_in_folder(options, setup, destination, executor);
  }();
  // Last of all, so that after a kill up to here the same command is not refused.
  if (status <= RunFailed && is_first_rank()) record_end(destination.folder());
  return status;
}

}  // namespace dynascope
