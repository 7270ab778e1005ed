#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>

#include <thread>
#include "app/cli/commands.h"
#include "app/cli/ranks.h"
#include "app/desktop/desktop.h"
#include "app/viewer/viewer.h"
#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/points/feature_writer.h"
#include "sim/results/run_folder.h"

namespace dynascope {
namespace {

// Numbers are read here, not by CLI11, which takes "010" as octal and words its refusals for programmers.
template <class Number, class Target>
CLI::Option* add_number(CLI::App& command, const std::string& flag, Target& target, double low, double high,
                        const std::string& help) {
  constexpr bool kWhole = std::is_integral_v<Number>;
  const auto read = [=, &target](const std::string& text) {
    const double number = parse_number(text).value_or(-1);
    if (!(number >= low && number <= high) || (kWhole && number != std::floor(number))) {
      throw InputError(fmt::format("{} {} is not valid. Use a {} from {} to {}", flag, quote(text),
                                   kWhole ? "whole number" : "number", format_number(low), format_number(high)));
    }
    target = static_cast<Number>(number);
  };
  return command.add_option_function<std::string>(flag, read, help)->type_name(kWhole ? "N" : "T");
}

void add_run_options(CLI::App& run, RunOptions& options) {
  constexpr double kLargest = 9e15;  // every whole number up to here is exact in a double
  run.add_option("source", options.source, "A preset, a scene, a checkpoint, or a picture that carries its scene")
      ->required();
  run.add_option("--out", options.out,
                 "The folder for the results; by default dynascope-out, or if that is taken, a numbered one")
      ->type_name("DIR");
  run.add_flag("--force", options.force, "Replace another run's results");
  run.add_option("--set", options.settings, "Change a parameter, or quality; on a resumed run, a live edit")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  run.add_option("--input", options.input, "The scene's main file, such as the body in a wind tunnel")
      ->type_name("FILE");
  add_number<Index>(run, "--seed", options.seed, 0, kLargest, "The seed of the random numbers");
  CLI::Option* steps =
      add_number<Index>(run, "--steps", options.steps, 0, kLargest, "Stop at this total count of steps");
  run.add_option("--until", options.until, "Stop at the first step at or past this time, which may have a unit")
      ->type_name("T")
      ->excludes(steps);
  add_number<Index>(run, "--every", options.every, 1, kLargest,
                    "Write the fields every N steps, as well as at the end");
  run.add_flag("--checkpoint", options.checkpoint, "Write checkpoint.h5 at the end");
  add_number<double>(run, "--checkpoint-every", options.checkpoint_every, 0, kLargest,
                     "Seconds between checkpoints, or 0 for none; by default as often as costs under 2%");
  add_number<Index>(run, "--frames", options.frames, 0, 1e6, "Write N pictures, evenly spread; the last shows the end");
  run.add_option("--size", options.size, "Of the pictures, in place of film.width and film.height")->type_name("WxH");
  run.add_option("--video", options.video, "Write the scene's film, or those pictures, as .mp4, .webm or .gif")
      ->type_name("FILE");
  run.add_option("--picture", options.picture, "Write the end as a PNG that carries its scene")->type_name("FILE");
  run.add_option("--report", options.report, "Write the set-up, a picture, the results and the scene as .html or .pdf")
      ->type_name("FILE");
  run.add_option("--isosurface", options.isosurface, "Write the final isosurfaces as .stl, .ply or .vtp")
      ->type_name("FILE");
  run.add_option("--branch", options.branch, "Run another of the scene's branches")->type_name("NAME");
  run.add_option("--plots", options.plots, "Write each plot in this format")
      ->check(CLI::IsMember({"svg", "pdf", "csv"}))
      ->delimiter(',')
      ->allow_extra_args(false);
  run.add_option("--reference", options.references, "Add a table's curves to a plot")
      ->type_name("PLOT=FILE")
      ->allow_extra_args(false);
  run.add_option("--export", options.exports,
                 fmt::format("Write the final mesh as {}", fmt::join(writable_extensions(), " ")))
      ->type_name("FILE")
      ->allow_extra_args(false);
}

void add_sweep_options(CLI::App& sweep, SweepOptions& options) {
  sweep.get_option("source")->description("A preset, a scene, or a picture that carries its scene");
  sweep.get_option("--set")->description("Change a parameter, or quality, for every case");
  sweep
      .add_option("--vary", options.vary,
                  "KEY=A,B,C or KEY=FROM:TO:COUNT; KEY=FROM:TO to sample or to fit. A range may end in :log")
      ->type_name("KEY=VALUES")
      ->allow_extra_args(false);
  add_number<Index>(sweep, "--seeds", options.seeds, 0, 9e15,
                    "Run each case with this many seeds, counted up from --seed");
  add_number<Index>(sweep, "--samples", options.samples, 1, 9e15,
                    "Draw a Latin hypercube of N points from the ranges with no count");
  sweep.add_option("--shard", options.shard, "Run only every Nth case, from the Ith")->type_name("I/N");
  add_number<int>(sweep, "--jobs", options.jobs, 1, 512, "Run at most N cases at once");
  sweep.add_flag("--thumbnails", options.thumbnails, "Draw a small picture of each case's end, for its first seed");
  sweep
      .add_option("--target", options.targets,
                  "Fit the ranges to METRIC=VALUE, or to a curve over time, METRIC=FILE.csv")
      ->type_name("METRIC=VALUE")
      ->allow_extra_args(false);
  add_number<Index>(sweep, "--population", options.population, 4, 1e5, "Of a fit; by default 6, and 5 for each range");
  add_number<Index>(sweep, "--generations", options.generations, 1, 1e5, "The most that a fit takes; by default 30");
}

std::string roff(const std::string& text) {
  std::string escaped;
  for (const char c : text) escaped += c == '-' ? "\\-" : std::string(1, c);
  return escaped;
}

void print_manual_page(const CLI::App& app) {
  fmt::print(
      ".TH DYNASCOPE 1 \"\" \"Dynascope {}\"\n.SH NAME\ndynascope \\- simulations that run live in 3D\n.SH "
      "SYNOPSIS\n.B dynascope\n[\\fICOMMAND\\fR] [\\fISOURCE\\fR] [\\fIOPTIONS\\fR]\n.SH DESCRIPTION\n{}\n",
      kVersion, app.get_description());
  for (const CLI::App* command : app.get_subcommands(nullptr)) {
    fmt::print(".SS dynascope {}\n{}.\n", command->get_name(), roff(command->get_description()));
    for (const CLI::Option* option :
         command->get_options([&](const CLI::Option* each) { return each != command->get_help_ptr(); }))
      fmt::print(".TP\n.B {} {}\n{}.\n", roff(option->get_name()),
                 option->get_expected_max() > 0 && option->nonpositional() ? roff(option->get_type_name()) : "",
                 roff(option->get_description()));
  }
  fmt::print(
      ".SH EXIT STATUS\n0 if it is done, 1 if a validation failed, 2 for bad input, 3 if the run diverged or a "
      "resource failed.\n.SH SEE ALSO\nThe manual, in share/doc/dynascope.\n");
}

int dispatch(int count, char** words) {
  CLI::App app("Dynascope: simulations that run live in 3D. With no command it opens the desktop app.", "dynascope");
  std::string backend = "auto";
  std::string source;
  std::vector<std::string> names;
  bool json = false;
  bool full = false;
  RunOptions options;
  app.set_version_flag("--version", kVersion);
  app.require_subcommand(0, 1);
  const auto add_backend = [&](CLI::App* command) {
    command->add_option("--backend", backend, "Where to compute")->check(CLI::IsMember({"auto", "cuda", "cpu"}));
    return command;
  };
  const auto add_report = [&](const std::string& name, const std::string& help) {
    CLI::App* command = add_backend(app.add_subcommand(name, help));
    command->add_flag("--json", json, "Print JSON");
    return command;
  };
  add_backend(&app)->add_option("source", source, "A preset, a scene, a checkpoint or an input to open");
  CLI::App* view = add_backend(app.add_subcommand("view", "Open the light viewer, for lectures and full screen"));
  view->add_option("source", source, "A preset or a scene")->required();
  CLI::App* run = add_backend(app.add_subcommand("run", "Run with no window, and write the results"));
  add_run_options(*run, options);
  SweepOptions sweep_options;
  CLI::App* sweep =
      add_backend(app.add_subcommand("sweep", "Run many cases of a scene, or fit its parameters to a target"));
  add_run_options(*sweep, options);
  add_sweep_options(*sweep, sweep_options);
  CLI::App* converge = add_backend(
      app.add_subcommand("converge", "Run a scene on three grids, and estimate each metric's error from its grid"));
  add_run_options(*converge, options);
  converge->get_option("source")->description("A preset or a scene. Its own resolution is the finest");
  add_number<Index>(*converge, "--seeds", sweep_options.seeds, 1, 9e15, "Run each grid with this many seeds");
  const CLI::App* list = add_report("list", "List the presets");
  CLI::App* describe = add_report("describe", "Show a preset's parameters and metrics");
  describe->add_option("preset", source, "A preset or a scene")->required();
  CLI::App* validate = add_report("validate", "Compare computed values with reference values");
  validate->add_option("names", names, "Simulations or cases; all by default");
  validate->add_flag("--full", full, "Add the long cases");
  int jobs = 1;
  add_number<int>(*validate, "--jobs", jobs, 1, 64, "Run N cases at once, which fills a large GPU");
  CLI::App* bench = add_report("bench", "Measure speed and memory");
  bench->add_option("names", names, "Simulations or cases; all by default");
  const CLI::App* info = add_report("info", "Show the back ends, the GPU, OpenGL and versions");
  CLI::App* reference = add_backend(app.add_subcommand("reference", "Print every parameter as Markdown"));
  bool manual = false;
  reference->add_flag("--man", manual, "Print the man page instead");

  std::vector<std::string> commands;
  for (const CLI::App* command : app.get_subcommands(nullptr)) commands.push_back(command->get_name());
  if (count > 2 && words[1][0] != '-' && words[2][0] != '-' && std::ranges::count(commands, words[1]) == 0) {
    throw InputError(fmt::format("unknown command {}. {}", quote(words[1]), suggest(words[1], commands)));
  }
  try {
    app.parse(count, words);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Success : BadInput;
  }
  if (run->parsed()) return run_command(options, backend);
  sweep_options.studies_grid = converge->parsed();
  if (sweep->parsed() || converge->parsed()) return sweep_command(options, sweep_options, backend);
  if (ranks() != nullptr && !bench->parsed())
    throw InputError("only run, sweep, converge and bench work on several ranks. Start this without mpirun");
  if (manual) {
    print_manual_page(app);
    return Success;
  }
  if (list->parsed()) return list_command(json);
  if (describe->parsed()) return describe_command(source, json);
  if (validate->parsed()) return validate_command(names, backend, full, jobs, json);
  if (bench->parsed()) return bench_command(names, backend, json);
  if (info->parsed()) return info_command(backend, json);
  if (reference->parsed()) return reference_command();
  if (view->parsed()) {
    run_viewer(source, choose_backend(backend));
    return Success;
  }
  return run_desktop(source, choose_backend(backend));
}

int report(const char* message, ExitStatus status) {
  // Bad input is mostly the same on every rank, and then the first one's message is enough.
  if (!is_first_rank() && status == BadInput) std::this_thread::sleep_for(std::chrono::seconds(3));
  const std::string who = is_first_rank() ? "" : fmt::format("rank {}: ", ranks()->rank());
  std::fprintf(stderr, "dynascope: %s%s\n", who.c_str(), as_sentence(message).c_str());
  leave_ranks(status, true);
  return status;
}

}  // namespace
}  // namespace dynascope

int main(int count, char** words) {
  using namespace dynascope;
  // Going past a limit on file size is then a failed write, which is reported.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    join_ranks();
    const int status = dispatch(count, words);
    leave_ranks(status, false);
    return status;
  } catch (const InputError& error) {
    return report(error.what(), BadInput);
  } catch (const std::bad_alloc&) {
    return report("out of memory. Lower the resolution or the picture's size, or close other programs", RunFailed);
  } catch (const std::exception& error) {
    return report(error.what(), RunFailed);
  }
}
