// A scene that a script builds, key by key.
//
// From a preset or a file, it changes as --input and --set would change it. From a simulation's name alone, it is what
// a scene file with the same keys would give: roles bring their defaults, and the view and the end follow.
#pragma once

#include "sim/scene/scene.h"

namespace dynascope {

struct Assignment {
  std::string key;
  std::string text;           // as --set has it
  std::optional<Input> file;  // for NAME.file, in place of a path
};

class SceneDraft {
 public:
  // A simulation's name, or anything that load_scene takes.
  explicit SceneDraft(const std::string& source);
  explicit SceneDraft(Scene scene) : base_(scene), scene_(std::move(scene)) {}

  [[nodiscard]] const Scene& scene() const { return scene_; }

  // If these throw InputError, nothing has changed.
  void set(std::vector<Assignment> assignments);
  // What has been set is set again, since an input may bring values of its own.
  void set_input(const Input& file);
  void set_input(const Path& path);
  void set_end(const Moment& end);
  void set_seed(std::uint64_t seed) { base_.seed = scene_.seed = seed; }

  // About what has been set to no effect.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  void assign(const Assignment& assignment, Scene& scene) const;
  void follow_keys(Scene& scene) const;
  [[nodiscard]] bool was_given(const std::string& key) const;

  Scene base_;
  Scene scene_;
  std::vector<Assignment> given_;
  std::optional<Moment> end_;
  bool is_bare_ = false;
};

// The file that it gives an object, if any. One on the disk is read anew, since a script may have rewritten it. Throws
// InputError.
std::optional<Input> file_of(const Assignment& assignment, const std::string& key);

// Throws InputError if a run of this type could never reach it.
void check_end(const SimulationType& type, const Moment& end);

}  // namespace dynascope
