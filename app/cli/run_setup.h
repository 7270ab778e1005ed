// From the arguments of `run` to a run that is ready to step. Nothing is written yet.
#pragma once

#include <memory>

#include <glm/vec2.hpp>
#include "app/cli/commands.h"
#include "sim/core/run.h"

namespace dynascope {

class RunSetup {
 public:
  // Throws InputError for any bad argument, and for a folder that must not be overwritten.
  // A sweep looks after its own folder.
  explicit RunSetup(const RunOptions& options, bool checks_files = true);

  [[nodiscard]] std::unique_ptr<Run> start(Executor& executor) const;
  // Throws InputError if the results would replace what they must not. A folder may change while a run is set up.
  void check_folder(const RunOptions& options) const;

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const Changes& changed() const { return changed_; }
  [[nodiscard]] bool resumes() const { return !checkpoint_.empty(); }
  [[nodiscard]] const View& view() const { return scene_.view; }
  [[nodiscard]] glm::ivec2 picture_size() const { return size_; }
  [[nodiscard]] const Moment& goal() const { return goal_; }
  [[nodiscard]] bool continues_folder() const { return continues_folder_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void apply_settings(const RunOptions& options);
  void add_references(const RunOptions& options);
  void set_goal(const RunOptions& options);
  void check_exports(const RunOptions& options) const;

  Path checkpoint_;  // empty for a fresh run
  Scene scene_;
  std::optional<Settings> latest_;  // of a resumed run
  Changes changed_;                 // the parameters that --set names
  glm::ivec2 size_{};
  Moment goal_;
  bool continues_folder_ = false;
  std::vector<std::string> warnings_;
};

}  // namespace dynascope
