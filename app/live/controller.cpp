#include "app/live/controller.h"

#include <algorithm>

#include "kernels/core/error.h"
#include "sim/engine/checkpoint.h"
#include "sim/formats/image/picture_files.h"
#include "sim/scene/import.h"
#include "sim/scene/registry.h"

namespace dynascope {
namespace {

// One core is left for the window, which with no GPU draws in software too.
int solver_threads() { return std::max(1, default_cpu_threads() - 1); }

bool carries_scene(const Path& file) {
  try {
    return !read_png_metadata(file).scene.empty();
  } catch (const InputError&) {
    return true;  // opening it will say what is wrong
  }
}

void fit_quality_to(const Executor& executor, Scene& scene) {
  // "high" is sized for a large GPU; one with fewer multiprocessors would crawl through it.
  constexpr int kLargeGpu = 60;
  constexpr int kManyCores = 12;
  std::vector<std::string> tiers = {"low"};
  if (executor.on_gpu() || executor.threads() >= kManyCores) tiers.emplace_back("standard");
  if (executor.on_gpu() && gpu_info().multiprocessors >= kLargeGpu) tiers.emplace_back("high");
  const auto room = static_cast<double>(executor.on_gpu() ? gpu_info().memory : free_memory(Backend::Cpu)) / 2;
  for (const std::string& tier : tiers) {
    if (std::ranges::count(scene.qualities, tier, &Quality::name) == 0) continue;
    Scene trial = scene;
    trial.set_quality(tier);
    if (tier == "low" || scene.type->factory->bytes_needed(trial.parameters) < room) scene = std::move(trial);
  }
}

struct Cancelled : std::exception {};

// In place of a parameter's key.
constexpr const char* kPainting = "(stroke)";
constexpr const char* kOpening = "(open)";
constexpr const char* kCancelled = "(cancelled)";
constexpr const char* kSeeking = "(seek)";
constexpr const char* kProbing = "(probes)";

}  // namespace

Controller::Controller(Backend backend) : session_(backend, solver_threads()) {}

Controller::Controller(Controller& leader, const std::string& branch)
    : Controller(leader.session_.executor().backend()) {
  leader_ = &leader;
  track(session_.open_branch(leader.session_, branch), [this] { view_type_ = status_.scene->type; });
}

void Controller::track(Session::Done done, Then then) { pending_.push_back({std::move(done), std::move(then)}); }

void Controller::poll() {
  std::vector<Pending> ended;
  while (!pending_.empty() && pending_.front().done.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    ended.push_back(std::move(pending_.front()));
    pending_.pop_front();
  }
  status_ = session_.status();
  for (Pending& command : ended) {
    report_errors([&] {
      try {
        command.done.get();
      } catch (const Cancelled&) {
        return;
      } catch (const InputError& error) {
        if (!can_be_settled(command, error.what())) throw;
        return on_unread_input(**command.opened, error.what(), command.after_opening);
      }
      if (command.then) command.then();
    });
  }
  if (const SimulationType* type = status_.scene ? status_.scene->type : nullptr;
      type != view_type_ && view_type_ != nullptr && type->name == view_type_->name) {
    view_.adapt(*std::exchange(view_type_, type), *type);
    if (on_new_outputs) on_new_outputs();
  }
  for (const auto& [key, next] : std::exchange(waiting_, {})) set(key, next.value, next.then, next.with);
  if (std::ranges::count(pending_, kPainting, &Pending::key) == 0) send_stroke();
  send_playback();
  send_probes();
  if (follows()) keep_up();
  if (unsent_seek_) seek(*std::exchange(unsent_seek_, {}));
}

bool Controller::can_be_settled(const Pending& command, const std::string& message) const {
  if (!on_unread_input || !command.opened || !*command.opened || !(*command.opened)->input) return false;
  return std::ranges::any_of((*command.opened)->type->input.reading_keys,
                             [&](const std::string& key) { return message.find(key) != std::string::npos; });
}

void Controller::keep_up() {
  const double time = leader_->status_.clock.time();
  if (has_scene() && std::exchange(followed_time_, time) != time) seek({.time = time});
}

void Controller::seek(const Moment& moment) {
  unsent_seek_.reset();
  if (std::ranges::count(pending_, kSeeking, &Pending::key) == 0)
    return pending_.push_back({session_.seek(moment), {}, kSeeking});
  unsent_seek_ = moment;
}

void Controller::send_probes() {
  // While a scene is opening, the view is still the last one's.
  const auto is_in_the_way = [](const Pending& each) {
    return each.key == kProbing || each.key == kOpening || each.key == kCancelled;
  };
  if (!has_scene() || view().probes == sent_probes_ || std::ranges::any_of(pending_, is_in_the_way)) return;
  pending_.push_back({session_.set_probes(sent_probes_ = view().probes), {}, kProbing});
}

void Controller::report_errors(const std::function<void()>& action) const {
  try {
    action();
  } catch (const std::exception& error) {
    if (on_error) on_error(error.what());
  }
}

void Controller::finish() {
  do {
    if (is_busy()) pending_.back().done.wait();
    poll();
  } while (is_busy());
}

void Controller::send_playback() {
  const Settings& settings = view().settings;
  const std::tuple wanted(settings.number("pace") * speed_, settings.flag("pause_at_end"),
                          1e9 * settings.number("snapshot_memory"));
  if (std::exchange(playback_, wanted) != wanted)
    session_.set_playback(std::get<0>(wanted), std::get<1>(wanted), std::get<2>(wanted));
}

Scene Controller::scene() const {
  Scene scene = *status_.scene;
  scene.view = view_;
  scene.opens_at.reset();
  // A window may run on past the end, and edits made there must not be left out.
  if (!scene.edits.empty() && !scene.end.finished && scene.end.steps_from(status_.clock) == 0) {
    scene.end = {.steps = std::max(status_.furthest_step, scene.end.steps.value_or(0))};
  }
  return scene;
}

void Controller::fit_quality(Scene& scene) const { fit_quality_to(session_.executor(), scene); }

bool Controller::replaces_input(const std::string& source) const {
  if (!has_scene() || view_type_->input.detect(source) == nullptr || carries_scene(source)) return false;
  const std::string& stand_in = view_type_->input.replaced_key;
  return status_.scene->input || stand_in.empty() ||
         (status_.settings->schema().has(stand_in) && status_.settings->word(stand_in) != "none");
}

Scene Controller::scene_for_new_input() const {
  Scene next = scene().from_step(status_.clock.step);
  for (const std::string& key : next.input ? next.type->input.reading_keys : std::vector<std::string>())
    next.parameters.set(key, next.parameters.schema()[key].initial);
  return next;
}

bool Controller::is_data(const std::string& source) {
  std::error_code ignored;
  return !is_preset(source) && std::filesystem::exists(source, ignored) && !purposes_for(source).empty() &&
         !carries_scene(source);
}

bool Controller::is_opening() const { return std::ranges::count(pending_, kOpening, &Pending::key) > 0; }

void Controller::cancel_opening() {
  *std::exchange(is_cancelled_, std::make_shared<std::atomic<bool>>()) = true;
  for (Pending& command : pending_) {
    if (command.key == kOpening) command.key = kCancelled;
  }
}

void Controller::begin_opening(const std::string& source, const Then& then) {
  if (!is_preset(source) && is_checkpoint(source)) {
    return begin_opening([source] { return read_checkpoint_scene(source); }, then,
                         [source](Executor& executor) { return resume(executor, source); });
  }
  if (replaces_input(source)) {
    return begin_opening(
        [source, next = scene_for_new_input()]() mutable {
          next.set_input(source);
          return next;
        },
        then);
  }
  begin_opening(
      [source, &executor = session_.executor()] {
        Scene next = load_scene(source);
        if (is_preset(source) || (next.type->input.detect(source) != nullptr && !carries_scene(source)))
          fit_quality_to(executor, next);
        return next;
      },
      then);
}

void Controller::open(const std::string& source, const Then& then) {
  report_errors([&] { begin_opening(source, then); });
}

void Controller::open_or_throw(const std::string& source, const Then& then) {
  begin_opening(source, then);
  Pending opening = std::move(pending_.back());
  pending_.pop_back();
  try {
    opening.done.get();
  } catch (const InputError& error) {
    if (!can_be_settled(opening, error.what())) throw;
    // The window needs something to show while it asks.
    const Scene& unread = **opening.opened;
    open_or_throw(unread.type->input.kind_of(unread.input->path)->preset, then);
    return on_unread_input(unread, error.what(), then);
  }
  status_ = session_.status();
  opening.then();
}

void Controller::open(const Scene& scene, const Then& then, Session::MakeRun make, bool plays) {
  begin_opening([scene] { return scene; }, then, std::move(make), plays);
}

void Controller::begin_opening(std::function<Scene()> read, const Then& then, Session::MakeRun make, bool plays) {
  waiting_.clear();
  unsent_stroke_.reset();
  unsent_seek_.reset();
  const bool resumes = make != nullptr;
  const auto opened = std::make_shared<std::optional<Scene>>();
  const auto stop_if_cancelled = [is_cancelled = is_cancelled_] {
    if (*is_cancelled) throw Cancelled();
  };
  const auto read_scene = [=, read = std::move(read)] {
    *opened = read();
    stop_if_cancelled();
    return **opened;
  };
  const auto make_run = [=, make = std::move(make)](Executor& executor) {
    std::unique_ptr<Run> run = make ? make(executor) : std::make_unique<Run>(executor, **opened);
    stop_if_cancelled();
    return run;
  };
  track(session_.open(read_scene, make_run), [=, this] {
    const Scene& scene = **opened;
    std::optional<Index> step = scene.opens_at;
    if (const Index saved = std::get<Index>(scene.view.settings["opens_at"]); !step && saved > 0) step = saved;
    sent_probes_ = scene.view.probes;
    view_ = scene.view;
    view_type_ = scene.type;
    send_playback();
    track(step && !resumes ? session_.seek({.steps = step}) : session_.play(plays && !resumes));
    if (then) then();
  });
  pending_.back().key = kOpening;
  if (!resumes) pending_.back().opened = opened;
  pending_.back().after_opening = then;
}

std::optional<Settings> Controller::restarts_with(const std::string& key, const Value& value,
                                                  const Changes& with) const {
  try {
    Settings wanted = *status_.settings;
    Edit{0, key, value, {}, with}.apply_to(wanted);
    if (status_.scene->type->effect_of(*status_.settings, key, wanted) == Applies::OnRestart) return wanted;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the session, which may be ahead, has the last word
  }
  return std::nullopt;
}

void Controller::set(const std::string& key, const Value& value, const Then& then, const Changes& with) {
  if (std::ranges::count(pending_, key, &Pending::key) > 0) {
    waiting_[key] = {value, then, with};
    return;
  }
  // An edit leaves a paused run paused. But a finished result is worked out again, and a cure for a fault is tried.
  const bool plays = status_.fault || (status_.scene && status_.scene->type->finishes && status_.clock.is_finished &&
                                       restarts_with(key, value, with));
  pending_.push_back({session_.set(key, value, with), plays ? playing_then(then) : then, key});
}

void Controller::send_stroke() {
  if (const auto unsent = std::exchange(unsent_stroke_, {})) {
    pending_.push_back({session_.paint(unsent->first, unsent->second), {}, kPainting});
  }
}

void Controller::paint(Index gesture, const Stroke& stroke) {
  if (unsent_stroke_ && unsent_stroke_->first == gesture &&
      unsent_stroke_->second.points.back() == stroke.points.front()) {
    std::vector<Double3>& points = unsent_stroke_->second.points;
    points.insert(points.end(), stroke.points.begin() + 1, stroke.points.end());
    return;
  }
  send_stroke();
  unsent_stroke_ = {gesture, stroke};
}

void Controller::take_back(Index gesture) {
  send_stroke();
  track(session_.take_back(gesture));
}

Controller::Then Controller::playing_then(const Then& then) {
  return [this, then] {
    track(session_.play(true));
    if (then) then();
  };
}

void Controller::restart(std::function<void(Scene&)> change, const Then& then) {
  const bool plays =
      !change || status_.fault || (has_scene() && status_.scene->type->finishes && status_.clock.is_finished);
  track(session_.restart(std::move(change)), plays ? playing_then(then) : then);
}

void Controller::replay() { track(session_.seek({.steps = 0}), playing_then({})); }

}  // namespace dynascope
