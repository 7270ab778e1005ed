#include "app/cli/run_setup.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/charts/report.h"
#include "app/overlay/offscreen_renderer.h"
#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/engine/checkpoint.h"
#include "sim/scene/assignments.h"
#include "sim/scene/curve_reader.h"
#include "sim/scene/registry.h"
#include "sim/scene/scene_file.h"

namespace dynascope {
namespace {

std::pair<std::string, std::string> split_setting(const std::string& setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string::npos)
    throw InputError(fmt::format("--set {} has no value. Write KEY=VALUE", quote(setting)));
  return {std::string(trimmed(setting.substr(0, equals))), setting.substr(equals + 1)};
}

}  // namespace

RunSetup::RunSetup(const RunOptions& options)
    : checkpoint_(!is_preset(options.source) && is_checkpoint(options.source) ? options.source : ""),
      scene_(checkpoint_.empty() ? load_scene(options.source) : read_checkpoint_scene(checkpoint_)) {
  if (!checkpoint_.empty() && (options.seed || !options.input.empty())) {
    throw InputError("--seed and --input cannot change a resumed run. Start a new one from its scene.toml");
  }
  if (extension_of(options.source) == ".png" && !scene_.opens_at)
    warnings_.push_back(options.source + " carries no scene, so it is taken for a reaction's mask.");
  if (!options.references.empty() && options.plots.empty())
    warnings_.emplace_back("--reference shows only in the plots that --plots writes.");
  if (options.seed) scene_.seed = *options.seed;
  if (!options.input.empty()) scene_.set_input(options.input);
  if (!checkpoint_.empty() && !options.branch.empty())
    throw InputError("--branch cannot change a resumed run. Start a new one from its scene.toml");
  if (!options.branch.empty()) scene_.take_branch(options.branch);
  if (resumes()) first_step_ = read_checkpoint_step(checkpoint_);
  apply_settings(options);
  add_references(options);
  if (!options.picture.empty() && extension_of(options.picture) != ".png")
    throw InputError(options.picture + ": a picture's name must end in .png");
  if (!options.report.empty()) check_report_name(options.report);
  if (!options.video.empty()) check_film_name(options.video);
  Settings& film = scene_.view.film;
  size_ = options.size.empty() ? glm::ivec2(film.integer("width"), film.integer("height"))
                               : parse_picture_size(options.size);
  if (options.films()) {
    film.set("width", Index{size_.x});
    film.set("height", Index{size_.y});
  }
  scene_.view.settings.set("opens_at", Index{0});
  set_goal(options);
}

void RunSetup::set_goal(const RunOptions& options) {
  const Settings& film = scene_.view.film;
  goal_ = scene_.end;
  if (const std::optional<Index> step = std::exchange(scene_.opens_at, {}); step && checkpoint_.empty())
    goal_ = {.steps = step};
  if (options.films() && film.number("to") > 0) goal_ = {.time = film.number("to")};
  if (options.steps) goal_ = {.steps = options.steps};
  if (options.until) goal_ = {.time = as_number(time_parameter(*scene_.type, "--until").parsed(*options.until))};
  if (options.films() && goal_.time && film.number("from") > *goal_.time)
    throw InputError(fmt::format("film.from = {} is after the film's end at {}. Lower it, or raise film.to",
                                 film.number("from"), *goal_.time));
}

void RunSetup::add_references(const RunOptions& options) {
  for (const std::string& reference : options.references) {
    const std::size_t equals = reference.find('=');
    if (equals == std::string::npos)
      throw InputError(fmt::format("--reference {} names no plot. Write PLOT=FILE", quote(reference)));
    const std::string plot = reference.substr(0, equals);
    PlotStyle& style = scene_.view.plot(*scene_.type, plot);
    dynascope::add_references(style, read_curves(reference.substr(equals + 1), plot, scene_.type));
    View& view = scene_.view;
    if (std::ranges::count(scene_.type->metrics, plot, &Quantity::name) > std::ranges::count(view.plotted, plot))
      view.plotted.push_back(plot);
  }
}

void RunSetup::edit_resumed(const std::string& key, const std::string& text, Settings& parameters) {
  const Settings before = parameters;
  parameters.set_from_text(key, text);
  if (parameters == before) return;
  Edit edit{first_step_, key, parameters.schema().has(key) ? parameters[key] : kNoRole};
  // An object is added whole, unless its parent is added after it.
  const auto adding = [&](const std::string& name) {
    return std::ranges::find(live_edits_.rbegin(), live_edits_.rend(), name + ".role", &Edit::key);
  };
  const auto own = adding(edit.object());
  if (own == live_edits_.rend() || parameters.schema().is_role_key(key) || parameters.schema()[key].object.empty() ||
      (key.ends_with(".parent") && adding(parameters.word(key)) < own))
    return live_edits_.push_back(std::move(edit));
  own->with.emplace_back(key.substr(edit.object().size() + 1), edit.value);
}

void RunSetup::apply_settings(const RunOptions& options) {
  // On a resumed run, the keys are those of its latest equations.
  if (!checkpoint_.empty()) latest_ = scene_.parameters_after(scene_.edits_until(first_step_));
  std::vector<std::string> settings = options.settings;
  std::ranges::stable_sort(settings, {}, [&](const std::string& setting) {
    return turn_of(scene_.parameters.schema(), split_setting(setting).first);
  });
  for (const std::string& setting : settings) {
    const auto [key, text] = split_setting(setting);
    if (key == "quality") {
      if (resumes()) throw InputError("quality cannot change during a run. Start a new one from its scene.toml");
      scene_.set_quality(text);
      continue;
    }
    Settings& parameters = latest_ ? *latest_ : scene_.parameters;
    if (latest_ && !View::owns(key)) {
      edit_resumed(key, text, parameters);
    } else {
      scene_.set(key, text);
    }
    if (parameters.schema().has(key)) changed_.emplace_back(key, parameters[key]);
  }
  const Settings& parameters = latest_ ? *latest_ : scene_.parameters;
  for (const auto& [key, value] : changed_)
    std::ranges::copy(why_idle(scene_, parameters, key, !resumes()), std::back_inserter(warnings_));
}

std::unique_ptr<Run> RunSetup::start(Executor& executor) const {
  // As its checkpoints have it, so that frames carry the same scene whether or not it was resumed.
  Scene scene = scene_;
  scene.end = goal_;
  std::unique_ptr<Run> run =
      checkpoint_.empty() ? std::make_unique<Run>(executor, scene) : resume(executor, checkpoint_);
  if (goal_.steps && *goal_.steps < run->clock().step) {
    throw InputError(fmt::format("{} is at step {}, past the {} asked for. --steps is the total count",
                                 checkpoint_.string(), run->clock().step, *goal_.steps));
  }
  for (const Edit& edit : live_edits_) run->edit(edit.key, edit.value, edit.with);
  run->end_at(goal_);
  return run;
}

}  // namespace dynascope
