// `sweep`, and the fit that it becomes when it has a target.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "app/charts/chart_files.h"
#include "app/cli/commands.h"
#include "app/cli/output_folder.h"
#include "app/cli/ranks.h"
#include "app/cli/terminal.h"
#include "app/overlay/film.h"
#include "kernels/core/error.h"
#include "sim/base/stopwatch.h"
#include "sim/base/text.h"
#include "sim/scene/scene_file.h"
#include "sim/sweep/findings.h"
#include "sim/sweep/folder.h"
#include "sim/sweep/grid_study.h"
#include "sim/sweep/search.h"
#include "sim/sweep/worker_pool.h"

namespace dynascope {
namespace {

using namespace sweep;
using Json = nlohmann::ordered_json;

constexpr glm::ivec2 kThumbnail{240, 160};

bool writes_each_case(const RunOptions& run) {
  return run.every > 0 || run.checkpoint || run.films() || run.names_files();
}

// As `run` would, in a folder of its own. Empty if it was interrupted.
std::optional<Outcome> run_with_files(const Plan& plan, const Case& one, const RunOptions& common, Executor& executor) {
  const Path folder = case_folder(common.out, one.number);
  RunOptions options{.source = folder / "start.toml",
                     .out = folder,
                     .every = common.every,
                     .checkpoint = common.checkpoint,
                     .checkpoint_every = common.checkpoint_every,
                     .frames = common.frames,
                     .size = common.size,
                     .plots = common.plots};
  const auto within = [&](const std::string& name) {
    return name.empty() ? "" : (folder / Path(name).filename()).string();
  };
  options.video = within(common.video);
  options.picture = within(common.picture);
  options.report = within(common.report);
  options.isosurface = within(common.isosurface);
  for (const std::string& name : common.exports) options.exports.push_back(within(name));
  make_folder(folder);
  try {
    write_scene(plan.scene_of(one), options.source);
    const RunSetup setup(options);
    // A case that was under way goes on from its checkpoint, unless other files are now asked of it.
    std::optional<OutputFolder> destination;
    try {
      destination.emplace(options, setup, nullptr);
    } catch (const InputError&) {
      options.force = true;
      destination.emplace(options, setup, nullptr);
    }
    if (run_in_folder(options, setup, *destination, executor) > RunFailed) return std::nullopt;
  } catch (const InputError& error) {
    return Outcome{one, "failed", error.what()};
  }
  const Json summary = Json::parse(read_file(folder / "summary.json", 1U << 26U));
  Outcome outcome{one,
                  summary["status"],
                  fmt::format("{}", fmt::join(summary["warnings"].get<std::vector<std::string>>(), " ")),
                  summary["steps"],
                  summary["time"],
                  summary["state_hash"]};
  const auto add = [&](const std::string& start, const Json& values) {
    for (const auto& [name, value] : values.items())
      outcome.measures.emplace_back(start + name, value.is_null() ? kUndefined : value.get<double>());
  };
  add("", summary["metrics"]);
  const Json probes = summary.value("probes", Json::object());
  for (const auto& [name, values] : probes.items()) add(name + ".", values);
  return outcome;
}

std::string grid_table(const Findings& findings) {
  std::size_t width = 0;
  for (const GridError& row : findings.grid_errors) width = std::max(width, row.measure.size());
  const auto shown = [](double value, int digits) { return std::isfinite(value) ? format_number(value, digits) : "-"; };
  std::string text =
      fmt::format("{:{}} {:>12} {:>12} {:>12} {:>6}\n", "", width, "finest", "uncertainty", "extrapolated", "order");
  for (const auto& [measure, finest, found] : findings.grid_errors) {
    if (measure.ends_with("_error")) continue;
    text += fmt::format("{:{}} {:>12} {:>12} {:>12} {:>6}\n", measure, width, shown(finest, 5),
                        shown(found.uncertainty, 2), shown(found.extrapolated, 5), shown(found.order, 2));
  }
  return text;
}

class SweepRun {
 public:
  SweepRun(const Plan& plan, const RunOptions& run, const SweepOptions& options, Backend backend, Shard shard)
      : plan_(plan),
        run_(run),
        folder_(run.out),
        backend_(backend),
        shard_(shard),
        lists_errors_(options.studies_grid),
        journal_(folder_, shard),
        outcomes_(read_outcomes(folder_, plan)),
        workers_(backend, options.jobs) {
    if (options.thumbnails) thumbnails_.emplace(backend, kThumbnail, "", "", 1);
    remove_partial_checkpoints(folder_, shard);
    // There may be more memory now. A fit must retrace its steps as they were.
    if (!plan.is_fit()) std::erase_if(outcomes_, [](const auto& each) { return each.second.status == "failed"; });
    if (!outcomes_.empty())
      say(fmt::format("Resuming: {} cases are done already, and get no new files.\n", outcomes_.size()));
  }

  int execute() {
    std::optional<Search> search;
    if (plan_.is_fit()) search.emplace(plan_);
    const double seconds = seconds_taken([&] {
      do {
        run_own(search ? search->cases() : plan_.cases());
      } while (search && signal_ == 0 && search->take(outcomes_) && !search->cases().empty());
    });
    clear_progress();
    if (is_first_rank()) write_tables();
    if (signal_ != 0) {
      say(fmt::format("Stopped with {} cases done. The same command, without --force, goes on from there.\n",
                      outcomes_.size()));
      return 128 + signal_;
    }
    if (search && is_first_rank()) write_fit(*search);
    return conclude(seconds, !search || std::isfinite(search->misfit()));
  }

 private:
  void keep(const Outcome& outcome) {
    journal_.add(outcome);
    if (outcome.status != "failed") remove_case_checkpoint(folder_, outcome.given.number);
    outcomes_[outcome.given.number] = outcome;
    if (!progress_is_due()) return;
    if (shard_.count > 1) outcomes_ = read_outcomes(folder_, plan_);
    show_progress(fmt::format("{}% done: {} of {}{} cases", 100 * std::ssize(outcomes_) / plan_.count(),
                              outcomes_.size(), plan_.is_fit() ? "at most " : "", plan_.count()));
  }

  // An order of convergence needs the step before the end too, which only a second run can give. False if interrupted.
  bool put_on_time(Outcome& outcome) {
    if (outcome.status != "done" || std::ranges::none_of(plan_.factors(), &Factor::refines) ||
        outcome.time <= plan_.scene().end.time.value_or(HUGE_VAL))
      return true;
    workers_.run(
        plan_, {outcome.given},
        {[&](const Outcome& again) { outcome.on_time = again.on_time; }, {}, [] { return caught_signal() != 0; }});
    return caught_signal() == 0;
  }

  void run_own(std::vector<Case> cases) {
    std::erase_if(cases, [&](const Case& one) {
      return one.number % shard_.count != shard_.index || outcomes_.contains(one.number);
    });
    WorkerPool::Hooks hooks{[&](const Outcome& outcome) { keep(outcome); }, {}, [] { return caught_signal() != 0; }};
    if (thumbnails_) {
      hooks.on_end = [&](const Case& one, Run& run, ProbeSampler& sampler) {
        if (!plan_.is_pictured(one)) return;
        View view = run.scene().view;
        view.settings.set("annotations", false);
        thumbnails_->write_still(run, sampler, view, claim_file(folder_, case_folder({}, one.number) += ".png"), false);
      };
    }
    if (writes_each_case(run_)) {
      Executor executor(backend_);
      for (std::size_t i = 0; i < cases.size() && caught_signal() == 0; ++i) {
        if (std::optional<Outcome> outcome = run_with_files(plan_, cases[i], run_, executor);
            outcome && put_on_time(*outcome))
          keep(*outcome);
      }
    } else {
      workers_.run(plan_, cases, hooks, {folder_, run_.checkpoint_every});
    }
    // Every rank has finished by the time that they agree.
    signal_ = agreed_signal();
    if (shard_.count > 1) outcomes_ = read_outcomes(folder_, plan_);
    if (ranks() != nullptr && plan_.is_fit() &&
        std::ranges::min(ranks()->all_gather(outcomes_.size())) != outcomes_.size())
      throw ResourceError("the ranks do not see the same files in " + folder_.string() +
                          ". Choose a folder that they share");
  }

  void write_tables() {
    // Another shard may finish meanwhile, and its table must not be replaced by an older one.
    for (std::size_t written = 0; written != outcomes_.size() + 1; outcomes_ = read_outcomes(folder_, plan_)) {
      write_file(claim_file(folder_, "sweep.csv"), format_table(plan_, outcomes_));
      written = outcomes_.size() + 1;
    }
    const std::vector<std::string>& plotted = plan_.scene().view.plotted;
    const Findings findings = findings_of(plan_, outcomes_, plotted);
    if (!findings.comparisons.empty()) write_file(claim_file(folder_, "comparisons.csv"), findings.comparisons);
    if (!findings.convergence.empty()) write_file(claim_file(folder_, "convergence.csv"), findings.convergence);
    sentences_ = findings.sentences;
    if (lists_errors_ && !findings.grid_errors.empty()) sentences_.insert(sentences_.begin(), grid_table(findings));
    if (run_.plots.empty()) return;
    const HeadlessPainting painting;
    for (const Quantity& measure : plan_.measures()) {
      if (std::ranges::count(plotted, measure.name) == 0 && measure.name.find('.') == std::string::npos) continue;
      const Chart chart = curve_chart(plan_, outcomes_, measure, 0,
                                      plan_.factors().size() > 1 ? std::optional<std::size_t>(1) : std::nullopt);
      for (const std::string& format : run_.plots) {
        write_chart(claim_file(folder_, plot_name(measure, format, false)), chart);
        if (plan_.factors().size() > 1)
          write_chart(claim_file(folder_, plot_name(measure, format, true)), heat_map(plan_, outcomes_, measure, 0, 1));
      }
    }
  }

  void write_fit(const Search& search) {
    sentences_.push_back(search.describe());
    if (!std::isfinite(search.misfit())) return;
    Json fit = {{"case", search.best().number}, {"misfit", search.misfit()}, {"generations", search.generations()}};
    for (const auto& [key, value] : search.best().values) fit["parameters"][key] = as_number(value);
    write_file(claim_file(folder_, "fit.json"), fit.dump(2) + "\n");
    if (const Path best = write_own_scene(plan_.scene_of(search.best()), folder_, "best");
        best.filename() != "best.toml")
      sentences_.push_back("best.toml is left as it is. This fit's best case is " + best.string() + ".");
  }

  [[nodiscard]] int conclude(double seconds, bool has_answer) const {
    std::map<std::string, std::vector<const Outcome*>> by_status;
    for (const auto& [number, outcome] : outcomes_) {
      if (outcome.status != "done" || !outcome.message.empty())
        by_status[outcome.status == "done" ? "had warnings" : outcome.status].push_back(&outcome);
    }
    say(fmt::format(
        "Done: {} cases{} in {:.3g} s. The table is {}\n", outcomes_.size(),
        plan_.is_fit() || std::ssize(outcomes_) == plan_.count() ? "" : fmt::format(" of {}", plan_.count()), seconds,
        (folder_ / "sweep.csv").string()));
    for (const auto& [status, cases] : by_status) {
      say(fmt::format("{} {}. The first is case {}: {}\n", cases.size(), status, cases[0]->given.number,
                      as_sentence(cases[0]->message)));
    }
    for (const std::string& sentence : sentences_) say(sentence + "\n");
    if (by_status.contains("failed") && by_status["failed"].size() == outcomes_.size()) return BadInput;
    return has_answer ? Success : RunFailed;
  }

  const Plan& plan_;
  const RunOptions& run_;
  Path folder_;
  Backend backend_;
  Shard shard_;
  bool lists_errors_;
  Journal journal_;
  Outcomes outcomes_;
  WorkerPool workers_;
  std::optional<Film> thumbnails_;
  std::vector<std::string> sentences_;
  int signal_ = 0;
};

Path prepared_folder(const RunOptions& run, const Plan& plan, Shard shard) {
  const auto prepare = [&](const Path& folder) {
    if (std::error_code absent; std::filesystem::equivalent(run.source, folder / "best.toml", absent))
      throw FolderTaken("this sweep would replace its own scene. Choose another --out");
    // One shard must not discard what the others have done.
    prepare_folder(folder, plan, {run.force, run.force && shard.count == 1, run.plots});
  };
  return choose_folder(run, ranks(), [&](const Path& folder) { return holds_plan(folder, plan); }, prepare);
}

}  // namespace

int sweep_command(RunOptions run, const SweepOptions& options, const std::string& backend) {
  const RunSetup setup(run);
  if (setup.resumes())
    throw InputError(run.source + " is a checkpoint, and a sweep's cases each start afresh. Give its scene.toml");
  Request request{with_kept_values(options.vary, setup.scene().parameters, setup.changed()),
                  options.samples,
                  options.seeds,
                  {},
                  options.population,
                  options.generations};
  for (const std::string& text : options.targets) request.targets.push_back(parse_target(text, *setup.scene().type));
  Scene scene = setup.scene();
  scene.end = setup.goal();
  if (options.studies_grid) request.vary = grid_study(scene);
  const Plan plan(scene, request);
  Shard shard = parse_shard(options.shard);
  if (plan.is_fit() && (shard.count > 1 || writes_each_case(run)))
    throw InputError(
        "a fit has no shards, and writes no files for its cases. Spread it with mpirun, and then run its best.toml");
  if (options.thumbnails && writes_each_case(run))
    throw InputError("--thumbnails does not go with options that write files for each case. Give --picture FILE.png");
  const Backend chosen = choose_backend(backend);
  run.out = prepared_folder(run, plan, shard);
  if (ranks() != nullptr) {
    shard = {shard.index + shard.count * ranks()->rank(), shard.count * ranks()->size()};
  }
  for (const std::vector<std::string>& warnings : {setup.warnings(), plan.warnings()}) {
    for (const std::string& warning : warnings) say("Warning: " + warning + "\n");
  }
  if (!plan.is_fit() && (options.population > 0 || options.generations != SweepOptions().generations))
    say("Warning: --population and --generations have no effect without --target.\n");
  if (!run.references.empty() && !writes_each_case(run))
    say("Warning: --reference is for a run's plots, and a sweep's have other axes.\n");
  for (const Target& target : request.targets) {
    if (!target.curve.empty())
      say(fmt::format("Fitting {} to the column {} at {} times, from {} to {}.\n", target.metric, quote(target.column),
                      target.curve.size(), format_number(target.curve.front().first),
                      format_number(target.curve.back().first)));
  }
  catch_signals();
  return SweepRun(plan, run, options, chosen, shard).execute();
}

}  // namespace dynascope
