// A headless run: it steps from one thing due to the next, and writes the run's folder.
#include "app/cli/film.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "app/cli/run_setup.h"
#include "kernels/core/error.h"
#include "sim/core/scene_file.h"
#include "sim/core/timing.h"
#include "sim/io/checkpoint.h"
#include "sim/io/results_writer.h"
#include "sim/io/run_folder.h"
#include "sim/io/shape_export.h"
#include "sim/io/text.h"

namespace dynascope {
namespace {

using Timer = std::chrono::steady_clock;

constexpr Index kSeriesRows = 200;
constexpr Index kVideoFrames = 240;

volatile std::sig_atomic_t caught_signal = 0;

// A second signal of the same kind ends the program at once.
void catch_signals() {
  struct sigaction action{};
  action.sa_handler = [](int signal) { caught_signal = signal; };
  action.sa_flags = SA_RESTART | SA_RESETHAND;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

// For commands that the user may paste.
std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '/' || c == '.' || c == '-' || c == '_';
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

// By a trial run, since frames are to be spread evenly up to it.
Index finishing_step(Run& run) {
  Run trial(run.executor(), run.scene(), run.snapshot());
  trial.advance_to({.finished = true});
  return trial.clock().step;
}

// Moments spread evenly up to the goal, the last on it.
struct Schedule {
  Moment goal;
  Clock start;
  Index count;
  Index done = 0;

  [[nodiscard]] Moment next() const {
    return done < count ? goal.part_way(start, static_cast<double>(done + 1) / static_cast<double>(count)) : goal;
  }
  // How many have come due since the last call.
  Index take_due(const Run& run) {
    const Index before = done;
    while (done < count && run.reached(next())) ++done;
    return done - before;
  }
};

class HeadlessRun {
 public:
  HeadlessRun(const RunOptions& options, const RunSetup& setup, Run& run, Film* film)
      : options_(options),
        setup_(setup),
        run_(run),
        film_(film),
        folder_(options.out),
        results_(run.executor().backend(), folder_, run.clock().step + (setup.continues_folder() ? 1 : 0)),
        rows_{setup.goal(), run.clock(), kSeriesRows},
        frames_{setup.goal(), run.clock(), options.frames == 0 && film != nullptr ? kVideoFrames : options.frames} {
    if (frames_.count > 1 && setup.goal().finished) rows_.goal = frames_.goal = {.steps = finishing_step(run)};
    if (const Path earlier = folder_ / "series.csv"; setup.continues_folder() && std::filesystem::exists(earlier)) {
      series_ = parse_csv(*run.scene().type, read_file(earlier, std::size_t{1} << 32U));
    }
    if (options.frames > 0) take_over_frames();
    summary_.warnings = setup.warnings();
    summary_.display_path = run.executor().on_gpu() ? "none" : "cpu";
    if (film != nullptr) summary_.display_path = film->path().name();
  }

  int execute() {
    write_scene(scene_ending(setup_.goal()), folder_ / "scene.toml");
    record(series_, run_);
    collect_warnings();
    summary_.seconds = seconds_taken([&] { step_to_goal(); });
    if (is_terminal_) fmt::print(stderr, "\r\033[K");
    const int signal = run_.reached(setup_.goal()) ? 0 : caught_signal;
    if (run_.check_health()) {
      // First, because whoever sent the signal may not wait long.
      // A folder's checkpoint is kept up with its results, or resuming it again would discard them.
      if (signal != 0 || options_.checkpoint || setup_.continues_folder()) {
        write_checkpoint(run_, scene_ending(signal != 0 ? setup_.goal() : run_.scene().end), folder_ / "checkpoint.h5");
      }
      record(series_, run_);
      results_.add(run_);
      if (run_.scene().type->finishes && !run_.clock().is_finished) summary_.warnings.emplace_back(kUnfinished);
      for (std::size_t i = 0; i < options_.exports.size() && signal == 0; ++i)
        std::ranges::copy(export_shapes(run_, options_.exports[i]), std::back_inserter(summary_.warnings));
    }
    collect_warnings();
    write_file(folder_ / "series.csv", format_csv(*run_.scene().type, series_));
    // A scene that ends when it is finished stays so, and then suits another input too.
    const bool keeps_goal = setup_.goal().finished && run_.reached(setup_.goal());
    write_scene(scene_ending(keeps_goal ? setup_.goal() : Moment{.steps = run_.clock().step}), folder_ / "scene.toml");
    results_.finish();
    if (film_ != nullptr) film_->finish(signal == 0 && !run_.fault());
    return conclude(signal);
  }

  // Leaves what can still be written after a resource has failed.
  void salvage(const std::string& message) noexcept {
    try {
      summary_.status = "failed";
      summary_.warnings.push_back(message);
      write_file(folder_ / "series.csv", format_csv(*run_.scene().type, series_));
      write_summary(folder_, run_, summary_);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report
    }
  }

 private:
  [[nodiscard]] Scene scene_ending(const Moment& end) const {
    Scene scene = run_.scene();
    scene.view = setup_.view();
    scene.end = end;
    return scene;
  }

  // If the folder's frames are the start of the sequence asked for, it is completed. Otherwise they are replaced.
  void take_over_frames() {
    Schedule whole{frames_.goal, Clock{}, options_.frames};
    if (options_.video.empty() && whole.take_due(run_) == count_frames(folder_) && whole.done > 0) {
      frames_ = whole;
      film_->skip(whole.done);
    } else {
      remove_frames(folder_);
    }
  }

  [[nodiscard]] std::string command_to_go_on() const {
    std::string command =
        fmt::format("dynascope run {} --out {}", shell_word(folder_ / "checkpoint.h5"), shell_word(folder_));
    if (options_.every > 0) command += fmt::format(" --every {}", options_.every);
    if (options_.frames > 0)
      command += fmt::format(" --frames {} --size {}", options_.frames, shell_word(options_.size));
    for (const std::string& file : options_.exports) command += " --export " + shell_word(file);
    return command;
  }

  void collect_warnings() {
    for (const std::string& warning : run_.simulation().warnings()) {
      if (std::ranges::count(summary_.warnings, warning) == 0) summary_.warnings.push_back(warning);
    }
    for (; warnings_shown_ < summary_.warnings.size(); ++warnings_shown_) {
      fmt::print(stderr, "Warning: {}\n", summary_.warnings[warnings_shown_]);
    }
  }

  void step_to_goal() {
    // Batches take about a tenth of a second, so that a signal is answered soon.
    for (Index batch = 1;;) {
      write_what_is_due();
      if (run_.fault() || run_.reached(setup_.goal()) || caught_signal != 0) return;
      const Moment row = rows_.next();
      const Moment frame = frames_.next();
      const Index to_results = options_.every > 0 ? options_.every - run_.clock().step % options_.every : batch;
      const Index before = run_.clock().step;
      const double seconds = seconds_taken([&] {
        run_.advance(std::min(run_.whole_strides(batch), to_results),
                     std::tie(row.steps, row.time) < std::tie(frame.steps, frame.time) ? row : frame);
        run_.executor().wait();
      });
      batch = std::clamp<Index>(std::llround(0.1 * static_cast<double>(run_.clock().step - before) / seconds), 1,
                                2 * batch);
      report_progress();
    }
  }

  void write_what_is_due() {
    const bool results_due = options_.every > 0 && run_.clock().step % options_.every == 0;
    const bool row_due = rows_.take_due(run_) > 0 || results_due;
    const Index frames_due = frames_.take_due(run_);
    if (run_.fault() || ((results_due || frames_due > 0) && !run_.check_health())) return;
    if (row_due) record(series_, run_);
    if (results_due) results_.add(run_);
    if (frames_due > 0) film_->add(run_, setup_.view(), frames_due);
  }

  void report_progress() {
    if (Timer::now() - last_report_ < std::chrono::milliseconds(is_terminal_ ? 200 : 1000)) return;
    last_report_ = Timer::now();
    fmt::print(stderr, "{}{}% done: step {}, t = {} {}{}", is_terminal_ ? "\r\033[K" : "",
               100 * rows_.done / kSeriesRows, run_.clock().step, format_number(run_.clock().time()),
               run_.scene().type->time_unit, is_terminal_ ? "" : "\n");
  }

  int conclude(int signal) {
    summary_.status = signal != 0 ? "interrupted" : "done";
    if (const std::optional<std::string>& fault = run_.fault()) {
      summary_.status = "diverged";
      summary_.warnings.push_back(*fault);
      write_summary(folder_, run_, summary_);
      fmt::print(stderr,
                 "dynascope: {}.\nTo see the state before the fault: dynascope run {} --steps {} --out FOLDER\n",
                 *fault, shell_word(folder_ / "scene.toml"), run_.last_sound_step());
      return RunFailed;
    }
    write_summary(folder_, run_, summary_);
    if (signal != 0) {
      fmt::print(stderr, "Stopped at step {}{}. To go on: {}\n", run_.clock().step,
                 options_.video.empty() ? "" : ", so no film was written", command_to_go_on());
      return 128 + signal;
    }
    fmt::print(stderr, "Done: {} steps to t = {} in {:.3g} s. The results are in {}\n", run_.clock().step,
               trimmed(format_number(run_.clock().time()) + " " + run_.scene().type->time_unit), summary_.seconds,
               folder_.string());
    show_plotted_metrics();
    return Success;
  }

  void show_plotted_metrics() const {
    const std::vector<Quantity>& metrics = run_.scene().type->metrics;
    const std::vector<double> values = run_.simulation().metrics();
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      if (std::isfinite(values[i]) && std::ranges::count(run_.scene().view.plotted, metrics[i].name) > 0)
        fmt::print(stderr, "  {}: {}\n", metrics[i].label, trimmed(format_number(values[i]) + " " + metrics[i].unit));
    }
  }

  const RunOptions& options_;
  const RunSetup& setup_;
  Run& run_;
  Film* film_;
  Path folder_;
  ResultsWriter results_;
  Series series_;
  Schedule rows_;
  Schedule frames_;
  Summary summary_;
  std::size_t warnings_shown_ = 0;
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  Timer::time_point last_report_ = Timer::now();
};

}  // namespace

int run_command(const RunOptions& options, const std::string& backend) {
  const glm::ivec2 size = parse_picture_size(options.size);
  const RunSetup setup(options);
  catch_signals();
  Executor executor(choose_backend(backend));
  const std::unique_ptr<Run> run = setup.start(executor);

  make_folder(options.out);
  std::optional<Film> film;
  if (options.frames > 0 || !options.video.empty()) {
    film.emplace(executor.backend(), size, options.frames > 0 ? options.out : "", options.video);
  }
  // Earlier results go only now that nothing can refuse the run.
  if (!setup.continues_folder()) remove_results(options.out, options.source);

  HeadlessRun headless(options, setup, *run, film ? &*film : nullptr);
  try {
    return headless.execute();
  } catch (const ResourceError& error) {
    headless.salvage(error.what());
    throw;
  }
}

}  // namespace dynascope
