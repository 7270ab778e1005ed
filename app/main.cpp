#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>

#include "app/cli/commands.h"
#include "app/desktop/desktop.h"
#include "app/viewer/viewer.h"
#include "kernels/core/error.h"
#include "sim/io/feature_writer.h"
#include "sim/io/run_folder.h"
#include "sim/io/text.h"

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
  run.add_option("--out", options.out, "The folder for the results")->type_name("DIR")->capture_default_str();
  run.add_flag("--force", options.force, "Replace another run's results");
  run.add_option("--set", options.settings, "Change a parameter, or quality; on a resumed run, a live edit")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  run.add_option("--input", options.input, "The scene's main file, such as the body in a wind tunnel")
      ->type_name("FILE");
  add_number<Index>(run, "--seed", options.seed, 0, kLargest, "The seed of the random numbers");
  CLI::Option* steps =
      add_number<Index>(run, "--steps", options.steps, 0, kLargest, "Stop at this total count of steps");
  add_number<double>(run, "--until", options.until, 0, kLargest, "Stop at the first step at or past this time")
      ->excludes(steps);
  add_number<Index>(run, "--every", options.every, 1, kLargest,
                    "Write the fields every N steps, as well as at the end");
  run.add_flag("--checkpoint", options.checkpoint, "Write checkpoint.h5 at the end");
  add_number<Index>(run, "--frames", options.frames, 0, 1e6, "Write N pictures, evenly spread; the last shows the end");
  run.add_option("--size", options.size, "Of the pictures, in place of film.width and film.height")->type_name("WxH");
  run.add_option("--video", options.video, "Write the scene's film, or those pictures, as .mp4, .webm or .gif")
      ->type_name("FILE");
  run.add_option("--picture", options.picture, "Write the end as a PNG that carries its scene")->type_name("FILE");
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
  const CLI::App* list = add_report("list", "List the presets");
  CLI::App* describe = add_report("describe", "Show a preset's parameters and metrics");
  describe->add_option("preset", source, "A preset or a scene")->required();
  CLI::App* validate = add_report("validate", "Compare computed values with reference values");
  validate->add_option("names", names, "Simulations or cases; all by default");
  validate->add_flag("--full", full, "Add the long cases");
  CLI::App* bench = add_report("bench", "Measure speed and memory");
  bench->add_option("names", names, "Simulations or cases; all by default");
  const CLI::App* info = add_report("info", "Show the back ends, the GPU, OpenGL and versions");
  const CLI::App* reference = add_backend(app.add_subcommand("reference", "Print every parameter as Markdown"));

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
  if (list->parsed()) return list_command(json);
  if (describe->parsed()) return describe_command(source, json);
  if (validate->parsed()) return validate_command(names, backend, full, json);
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
  std::fprintf(stderr, "dynascope: %s\n", as_sentence(message).c_str());
  return status;
}

}  // namespace
}  // namespace dynascope

int main(int count, char** words) {
  using namespace dynascope;
  // Going past a limit on file size is then a failed write, which is reported.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return dispatch(count, words);
  } catch (const InputError& error) {
    return report(error.what(), BadInput);
  } catch (const std::bad_alloc&) {
    return report("out of memory. Lower the resolution or the picture's size, or close other programs", RunFailed);
  } catch (const std::exception& error) {
    return report(error.what(), RunFailed);
  }
}
