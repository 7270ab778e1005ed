// What a simulation tells a newcomer: what it is for, which of its keys matter first, and what it can do with a file.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "sim/base/files.h"
#include "sim/base/mesh.h"
#include "sim/base/parameter.h"

namespace dynascope {

struct Input;
struct Scene;
class Settings;

// The middle slice of a scan, with x fastest.
struct ScanSlice {
  Int3 cells;  // of the whole scan
  std::vector<float> levels;
  std::vector<bool> is_picked;
  std::vector<std::pair<std::string, std::string>> facts;
};

// Something that a file can be for. It is the input of a preset or, if there are roles, its parts become objects.
struct Purpose {
  enum class Holds : std::uint8_t { Mesh, Points, Scan, Other };
  std::string label;
  std::string help;
  Holds holds = Holds::Other;
  std::vector<std::string> extensions;
  // Null, or whether a file with such an extension will do.
  bool (*suits)(const Path&) = nullptr;

  std::string preset;
  std::vector<std::string> keys;                                   // that say how to read it
  ScanSlice (*slice_of)(const Input&, const Settings&) = nullptr;  // of a scan. Throws InputError

  std::vector<std::string> roles;  // the largest part has the first, and the others the last
  bool splits_pieces = false;      // whether a file of one part is at first split into its connected pieces
  std::string scene;               // the TOML of all but those objects
  // Null, or adds what depends on the box round them.
  void (*complete)(Scene&, const Box&) = nullptr;
};

struct Guide {
  std::string subject;
  // By role, and under "" the scene's own.
  std::map<std::string, std::vector<std::string>> main_keys;
  // The roles that no output shows, so that a window has to outline them.
  std::vector<std::string> zones;
  // Those that have shares of the outputs (see Simulation::shares), so that pictures can leave them out.
  std::vector<std::string> solids;
  std::vector<Purpose> purposes;

  [[nodiscard]] bool can_hide(const std::string& role) const {
    return std::ranges::count(zones, role) + std::ranges::count(solids, role) > 0;
  }
};

}  // namespace dynascope
