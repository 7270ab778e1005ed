// Everything that fixes a run, and how it is shown.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/core/clock.h"
#include "sim/scene/edit.h"
#include "sim/scene/view.h"

namespace dynascope {

// A point in a run: a count of steps, the first step at or past a time, or the step that finishes a result. With none
// of them, it never comes.
struct Moment {
  std::optional<Index> steps;
  std::optional<double> time;
  bool finished = false;

  [[nodiscard]] bool is_set() const { return steps || time || finished; }
  // How many steps of the present size remain; 0 once it is reached.
  [[nodiscard]] Index steps_from(const Clock& clock) const;
  // The moment that lies this fraction of the way from `start` to here.
  [[nodiscard]] Moment part_way(const Clock& start, double fraction) const;
  bool operator==(const Moment&) const = default;
};

// Another history of edits from the same start.
struct Branch {
  std::string name;
  Index steps = 0;  // how far it has been run
  std::vector<Edit> edits;
};

constexpr std::size_t kMaxBranches = 26;

// Throws InputError.
void check_branch_name(const std::string& name);

// Settings that trade speed for detail. A scene's own values are the tier "standard".
struct Quality {
  std::string name;
  std::vector<std::pair<std::string, Value>> values;
};

struct Scene {
  explicit Scene(const SimulationType& simulation)
      : type(&simulation), parameters(simulation.schema), view(simulation) {}

  const SimulationType* type;
  std::string title;
  std::string description;
  std::uint64_t seed = 1;
  Settings parameters;  // at the start
  std::optional<Input> input;
  ObjectFiles files;
  std::vector<Edit> edits;       // in order
  std::string branch = "A";      // the name of that history
  std::vector<Branch> branches;  // the others
  // Those that edits have added and that have metrics. It only grows, so that a run's columns keep their places.
  std::vector<Object> later_objects;
  Moment end;
  std::optional<Index> opens_at;   // the step that a picture or an autosave shows
  std::vector<Quality> qualities;  // coarsest first
  View view;

  // Up to and including `step`.
  [[nodiscard]] Index edits_until(Index step) const;
  [[nodiscard]] Settings parameters_after(Index edit_count) const;

  // A fresh scene with no edits, which starts with the parameters that this one has at `step`.
  [[nodiscard]] Scene from_step(Index step) const;

  // Each object's file and each array, with its name: at the start, and in the edits of every branch.
  [[nodiscard]] std::vector<std::pair<std::string, Input>> all_object_files() const;
  // Calls `change` on the input and on each of those, whose key then follows its path.
  void change_files(const std::function<void(Input&)>& change);
  // For what is published or compared, which must not depend on where its files were kept.
  void strip_folders();

  // Takes the type that goes with the parameters (see SimulationType::specialised), fits the view to it, and reads the
  // files that objects have newly named. Throws InputError.
  void follow_parameters();

  // These throw InputError and then change nothing.
  void set_input(const Path& path);
  void set_input(const Input& file);  // of a kind that its simulation takes
  // As set_input, but it leaves the parameters and the view alone.
  void read_input(const Path& path);
  void set_quality(std::string_view name);
  // Takes a parameter's key or one that the view owns, and a value as --set has it. "probes.NAME.type" adds a probe,
  // and likewise a layer. "NAME.role" adds an object.
  void set(std::string_view key, std::string_view text);

  // Makes another branch the scene's own history.
  void take_branch(std::string_view name);
  // Returns the value in its setting's type, if a film's key may hold it.
  [[nodiscard]] Value checked_for_key(const std::string& key, const Value& value) const;

  // The tier that these settings match; empty if none.
  [[nodiscard]] std::string quality_of(const Settings& settings) const;
};

}  // namespace dynascope
