// A results folder's record of what runs have written there, and of the command that is writing it.
//
// A line is added before its file is written, so the record is whole at whatever moment a run is killed.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "sim/scene/scene.h"

namespace dynascope {

constexpr const char* kManifestName = "dynascope.manifest";

struct Manifest {
  struct SceneFile {
    std::string name;
    std::string hash;  // of its text as it was written
  };

  // Empty if the folder has none.
  static Manifest read(const Path& folder);
  void write() const;

  // Whether that scene file is still as a run wrote it.
  [[nodiscard]] bool is_unedited(const std::string& name) const;
  // Takes that scene file, as it is now, for a run's.
  void adopt_scene(const std::string& name);
  [[nodiscard]] bool has_export(const Path& file) const;
  // The scene that the results are of.
  [[nodiscard]] Path scene() const;

  Path folder;
  bool exists = false;
  std::set<std::string> files;  // within the folder
  std::vector<SceneFile> scenes;
  std::set<std::string> exports;  // files that the user named, wherever they are
  std::string command;
  bool has_ended = false;  // that command
};

// Records a file that is about to be written, and returns its path.
Path claim_file(const Path& folder, const std::string& name);
void claim_export(const Path& folder, const Path& file);
void record_end(const Path& folder);

// As STEM.toml or, if that is the user's or has been edited, as STEM.2.toml and so on. Returns its path.
Path write_own_scene(const Scene& scene, const Path& folder, const std::string& stem = "scene");

}  // namespace dynascope
