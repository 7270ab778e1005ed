// The interface that the window, the command line and the tests all drive.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "kernels/core/clock.h"
#include "kernels/core/executor.h"
#include "kernels/core/state.h"
#include "kernels/mesh/rigid_motion.h"
#include "sim/base/stroke.h"
#include "sim/scene/objects.h"

namespace dynascope {

// A number that follows from the parameters, such as the Reynolds number.
struct Derived {
  std::string label;
  std::string value;
};

// A place in the scene that waits to be told what it is, such as the end of a pipe.
struct Site {
  struct Offer {
    std::string label;
    std::string object;  // that it is then
    Changes changes;
  };
  std::string label;
  Double3 place;
  double radius = 0;
  std::vector<Offer> offers;
};

// A mesh in its own frame, and where that stands.
struct PlacedMesh {
  std::shared_ptr<const Mesh> mesh;  // the same pointer for as long as the mesh is the same
  Pose pose;
  std::string object;  // that it shows, if any
};

// Something that drives the scene and that no output shows, such as a wind.
struct Arrow {
  std::string label;
  Double3 from;
  Double3 to;
};

// A run of the triangles or lines of a surface that show one object.
struct Share {
  std::string object;
  Index count = 0;
};

// A part of the state that a user's array may replace.
struct Writable {
  std::string name;
  std::vector<Index> shape;
  const char* axes;  // in words
  Element element = Element::Float32;
  double low = -1e30;
  double high = 1e30;
  bool is_in_plane = false;       // of a vector whose third component is 0
  const char* refusal = nullptr;  // null, or why it cannot be written with these settings
};

// The axes z, y and x, without the leading ones that have one point.
std::vector<Index> shape_of_grid(Int3 points);
Writable writable_field(const std::string& name, Int3 points, bool is_vector = false);

// A run is a function of its scene: advancing a steps and then b equals advancing a + b, and reading an output, a
// metric or the state changes nothing that follows.
class Simulation {
 public:
  virtual ~Simulation() = default;

  // In the simulation's time unit.
  [[nodiscard]] const Clock& clock() const { return clock_; }
  // Takes from 1 to `max_steps` steps, all of the clock's present time step. It stops at the step that finishes a
  // result.
  virtual void advance(Index max_steps) = 0;
  // It is fastest when it is stopped only at multiples of this.
  [[nodiscard]] virtual Index stride() const { return 1; }
  // Whether its steps go through its executor's Batcher.
  [[nodiscard]] virtual bool is_batched() const { return false; }
  // Null, or where steps are long enough for it to matter: the live parameter that makes one end at a given time.
  [[nodiscard]] virtual const char* landing_key() const { return nullptr; }
  // Throws TooLargeError if its memory grows with time, and this many further steps would not fit.
  virtual void reserve(Index /*steps*/) {}
  // Applies changed live parameters. If it throws InputError, nothing has changed.
  virtual void apply(const Settings& settings) = 0;
  // For a target that SimulationType::brush lists.
  virtual void paint(const Stroke& /*stroke*/) {}
  [[nodiscard]] virtual std::vector<Writable> writable() const { return {}; }
  // Of one of those, with its shape and type, in the executor's memory. If this throws InputError, nothing has changed.
  virtual void write(const std::string& /*name*/, const void* /*values*/) {}
  // For one that is not a field.
  virtual const void* read(const std::string& /*name*/) { return nullptr; }
  // Everything that the settings do not determine, apart from the clock.
  virtual void list_state(StateVisitor& visitor) = 0;
  // Continues from another of its kind, whose objects differ. `apply` follows. This copies what list_state gives.
  virtual void take_over(Executor& executor, Simulation& previous);
  // Empty, or what must be put right before it can take a step. It can be drawn meanwhile, to show where.
  [[nodiscard]] virtual std::string obstacle() const { return ""; }
  // Empty, or why its means will never settle (see SimulationType::settles).
  [[nodiscard]] virtual std::string why_unsettled() const { return ""; }
  // If the run has diverged: which limit was broken, and what to change.
  virtual std::optional<std::string> fault() { return std::nullopt; }
  // Whether it has seen a sign of divergence while stepping, so that fault() should be called now.
  [[nodiscard]] virtual bool suspects_fault() const { return false; }

  // In the order of SimulationType::metrics; kUndefined where one does not apply.
  virtual std::vector<double> metrics() = 0;
  [[nodiscard]] virtual std::vector<Derived> derived() const = 0;
  [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }
  // Those that hold for the present settings.
  [[nodiscard]] virtual std::vector<Reference> references() const { return {}; }

  // Null, or where the input decides its units: the type that has those.
  [[nodiscard]] virtual const SimulationType* own_type() const { return nullptr; }
  [[nodiscard]] virtual Box bounds() const = 0;
  // Which of SimulationType::outputs these settings give. Only those may be asked for.
  [[nodiscard]] virtual bool offers(const std::string& output) const = 0;
  virtual FieldView field(const std::string& /*name*/) { return {}; }
  // The same, but of a vector field it may give just the length, where that is quicker.
  virtual FieldView field_or_length(const std::string& name) { return field(name); }
  // As field, but it need be right only at the points in and round these boxes, where that is quicker.
  virtual FieldView field_near(const std::string& name, std::span<const Box> /*boxes*/) { return field(name); }
  // Null, or in the executor's memory a byte for each point of a field: not 0 in a solid, or beyond a mask. Ask for it
  // before the field, with the same boxes.
  virtual const std::uint8_t* excluded_cells(const std::string& /*name*/, std::span<const Box> /*boxes*/) {
    return nullptr;
  }
  // Of a refined grid; otherwise 0. Its field() is then resampled, and field_near() is on the finest grid that holds
  // all the boxes. Boxes with the same block_holding() share theirs.
  [[nodiscard]] virtual int blocks() const { return 0; }
  [[nodiscard]] virtual int block_holding(const Box& /*box*/) const { return 0; }
  virtual FieldView field_of_block(const std::string& /*name*/, int /*block*/) { return {}; }
  // 1 along each axis where a field is periodic.
  [[nodiscard]] virtual Int3 periodic_axes(const std::string& /*name*/) const { return {}; }
  virtual SpaceTimeView space_time(const std::string& /*name*/) { return {}; }
  [[nodiscard]] virtual std::vector<ParameterAxis> parameter_axes() const { return {}; }
  virtual NetworkView network(const std::string& /*name*/) { return {}; }
  // An attribute that the last network() left null, since it is slow to work out. That view stays valid.
  virtual const float* costly_attribute(const std::string& /*name*/) { return nullptr; }
  virtual SurfaceView surface(const std::string& /*name*/) { return {}; }
  // Where the points have ids and change their places in memory: in the order of those.
  virtual SurfaceView surface_by_id(const std::string& name) { return surface(name); }
  // The same on the host, for export.
  virtual Features features(const std::string& /*name*/) { return {}; }
  virtual std::vector<PlacedMesh> meshes(const std::string& /*name*/) { return {}; }
  // Those as one, where they stand.
  std::shared_ptr<const Mesh> mesh(const std::string& name);

  // The rest is for windows. The values in use of the keys that are chosen where they are 0.
  [[nodiscard]] virtual Changes chosen() const { return {}; }
  // For a key with choices: those that its input has.
  [[nodiscard]] virtual std::map<std::string, std::vector<std::string>> choices() const { return {}; }
  [[nodiscard]] virtual std::vector<Site> sites() const { return {}; }
  [[nodiscard]] virtual std::vector<Arrow> arrows() const { return {}; }
  // In order, of the surface that was last asked for by this name.
  [[nodiscard]] virtual std::vector<Share> shares(const std::string& /*name*/) const { return {}; }
  // An object's mesh about its `at`, and that place, if they are not as its keys have them or are at hand.
  [[nodiscard]] virtual std::shared_ptr<const Mesh> mesh_of(const Object& /*object*/) const { return nullptr; }
  [[nodiscard]] virtual std::optional<Double3> place_of(const Object& /*object*/) const { return std::nullopt; }
  // As Kinematics has them.
  [[nodiscard]] virtual std::map<std::string, Pose> motions() const { return {}; }

  void list_clock(StateVisitor& visitor) {
    visitor.value("step", clock_.step);
    visitor.value("time_step", clock_.time_step);
    visitor.value("base_step", clock_.base_step);
    visitor.value("base_time", clock_.base_time);
  }

 protected:
  Clock clock_;
};

// What the edits so far have done to the objects, where one of them has rebuilt the solver.
struct Rebuild {
  Settings settings;             // just after the last such edit
  std::set<std::string> edited;  // the objects that had been edited by then
};

struct Setup {
  const Settings& settings;
  const Settings& first_settings;  // before any edits
  std::uint64_t seed;
  const std::optional<Input>& input;
  const ObjectFiles& files;
  bool resumes = false;  // the state will be overwritten, so there is no need to make the first one
  const Rebuild* rebuild = nullptr;
  const ObjectFiles* first_files = &files;

  // As it was before any edits. The domain is fitted to this, and stays as it is.
  [[nodiscard]] Setup first() const { return {first_settings, first_settings, seed, input, *first_files, resumes}; }
};

// How to make a simulation, and what must be known beforehand to schedule it.
struct SimulationFactory {
  // The integer parameter to lower when a run does not fit.
  std::string size_key;
  // With room for drawing and export.
  std::function<double(const Settings&)> bytes_needed;
  std::function<std::unique_ptr<Simulation>(Executor&, const Setup&)> create;
  // Whether its small runs may share launches (see Simulation::is_batched).
  bool batches = false;
  // Null if it never splits its grid among ranks. Otherwise, what in these settings prevents that, if anything.
  const char* (*prevents_split)(const Settings&) = nullptr;
  // Null, or whether `bytes_needed` is only an upper bound for these settings, and `create` checks the true need.
  bool (*checks_own_size)(const Settings&) = nullptr;
  // Where the grid may be left to be chosen: `size_key` as it then is, and after it the choices that would otherwise
  // follow that key.
  Changes (*chosen_grid)(const Setup&) = nullptr;
};

}  // namespace dynascope
