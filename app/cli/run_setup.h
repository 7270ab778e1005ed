// From the arguments of `run` to a run that is ready to step. Nothing is written yet.
#pragma once

#include <memory>

#include <glm/vec2.hpp>
#include "app/cli/commands.h"
#include "sim/engine/run.h"

namespace dynascope {

class RunSetup {
 public:
  // Throws InputError for any bad argument.
  explicit RunSetup(const RunOptions& options);

  [[nodiscard]] std::unique_ptr<Run> start(Executor& executor) const;

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const Changes& changed() const { return changed_; }
  [[nodiscard]] bool resumes() const { return !checkpoint_.empty(); }
  [[nodiscard]] Index first_step() const { return first_step_; }
  // The settings that give a resumed run other values.
  [[nodiscard]] const std::vector<Edit>& live_edits() const { return live_edits_; }
  [[nodiscard]] const View& view() const { return scene_.view; }
  [[nodiscard]] glm::ivec2 picture_size() const { return size_; }
  [[nodiscard]] const Moment& goal() const { return goal_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void apply_settings(const RunOptions& options);
  void edit_resumed(const std::string& key, const std::string& text, Settings& parameters);
  void add_references(const RunOptions& options);
  void set_goal(const RunOptions& options);

  Path checkpoint_;  // empty for a fresh run
  Scene scene_;
  std::optional<Settings> latest_;  // of a resumed run
  Changes changed_;                 // the parameters that --set names
  std::vector<Edit> live_edits_;
  Index first_step_ = 0;
  glm::ivec2 size_{};
  Moment goal_;
  std::vector<std::string> warnings_;
};

}  // namespace dynascope
