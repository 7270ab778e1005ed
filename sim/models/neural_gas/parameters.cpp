#include "kernels/neural_gas/triangle_kernels.h"
#include "sim/formats/points/point_settings.h"
#include "sim/models/neural_gas/neural_gas.h"

namespace dynascope::neural_gas {

using namespace std::string_literals;
using enum Applies;
using enum Scale;

// clang-format off
std::shared_ptr<const Schema> schema() {
  // In the order of Shape.
  const std::vector<std::string> shapes = {"knot", "sphere", "torus", "double-torus", "landscape", "dimensions", "bubbles",
                                           "square", "ring", "spiral", "uneven", "islands", "file"};
  const Condition is_generated{"shape", {shapes.begin(), shapes.end() - 1}};
  const Condition is_read{"shape", {"file"s}};
  auto schema = std::make_shared<Schema>();
  schema->add_group("Cloud", {
    {"shape", "Shape", "knot"s, 0, 0, "", Live, Linear,
     "Those from square on lie in the plane. Units follow a live change only with utility. An input takes the shape's place.", shapes},
    {"points", "Points", Index{0}, 0, 2e8, "", Live, Logarithmic, "At 0 there are 30 for each unit, and at least 20,000.", {}, {is_generated}},
    {"noise", "Noise", 0.0, 0, 0.1, "", Live, Linear, "The standard deviation along each axis. The shapes are about 2 wide.", {}, {is_generated}},
    {"input.points", "A mesh gives", "auto"s, 0, 0, "", OnRestart, Linear,
     "Its vertices, or points spread over its faces. Auto takes the faces if there are fewer vertices than units at the start.",
     {"auto", "vertices", "faces"}, {is_read}},
    {"input.fence", "Outliers beyond", 100.0, 0, 1e4, "sizes", OnRestart, Logarithmic,
     "Points this far outside the box that holds all but the outer 5% are not learned. At 0 all are.", {}, {is_read}},
  });
  add_point_file_parameters(*schema, is_read);
  schema->add_group("Network", {
    {"units", "Units", Index{2000}, 2, kMaxUnits, "", Live, Logarithmic, "It grows or shrinks to this many."},
    {"winner_rate", "Winner's rate", 0.05, 0, 1, "", Live, Logarithmic, "How far the nearest unit moves towards a signal (ε_b)."},
    {"neighbour_rate", "Neighbours' rate", 0.0006, 0, 1, "", Live, Logarithmic, "How far the units joined to it move (ε_n)."},
    {"insert_every", "Insert every", 200.0, 1, 10000, "signals", Live, Logarithmic, "The pace of growth, and of removal by utility (λ)."},
    {"max_age", "Edges last", Index{88}, 1, kMaxAge, "wins", Live, Logarithmic,
     "An edge goes when its ends have won this often with no signal between them (a_max)."},
    {"split_share", "Error kept in a split", 0.5, 0, 1, "", Live, Linear, "By the two units that a new one is put between (α)."},
    {"error_decay", "Error decay", 0.0005, 0, 0.1, "per signal", Live, Logarithmic, "Of errors and utilities (β)."},
    {"scale_decay", "Scale the decay", true, 0, 0, "", Live, Linear, "Beyond 100 units it falls in proportion, so each remembers as many of its wins."},
    {"utility", "Remove by utility", false, 0, 0, "", Live, Linear, "Moves units from where they are little use, so that it follows changing data."},
    {"utility_ratio", "Utility ratio", 3.0, 0.1, 1000, "", Live, Logarithmic,
     "A unit is moved if an error elsewhere is over this many times its utility (k).", {}, {{"utility", {true}}}},
  });
  schema->add_group("Steps", {
    {"method", "Method", "parallel"s, 0, 0, "", Live, Linear,
     "Many signals at once; or the published algorithm, one at a time on one core, for up to 20,000 units.", {"parallel", "sequential"}},
    {"batch", "Signals in a step", 6.0, 0.1, 64, "per unit", Live, Logarithmic, "There are at least 64, and no more than would grow it by 3%."},
    {"signals", "Stop after", Index{0}, 0, 2e9, "signals", Live, Logarithmic, "At 0 it stops when it has its size and has settled."},
  });
  schema->add_group("Surface", {
    {"surface", "Make triangles", true, 0, 0, "", Live, Linear, "For clouds that lie on a surface. It does not change the learning."},
    {"hole_size", "Close holes up to", Index{16}, 0, kLargestHole, "edges", Live, Linear, "Larger ones stay open.", {}, {{"surface", {true}}}},
  });
  schema->add_group("Sequence", {
    {"frames", "Frames", Index{1}, 1, 1e6, "", OnRestart, Logarithmic, "With more than 1 the shape moves, and the run is finished after this many.", {}, {is_generated}},
    {"frame_steps", "Steps in a frame", Index{0}, 0, 1000, "", Live, Logarithmic, "After the first. At 0 each is learned until it has settled."},
    {"turn", "Turn", 0.0, -45, 45, "°/frame", Live, Linear, "Of the sensor, about z.", {}, {is_generated}},
    {"travel", "Travel", 0.0, 0, 1, "per frame", Live, Linear, "Of the sensor, along its own x.", {}, {{"shape", {"landscape"s}}}},
    {"wobble", "Wobble", 0.0, 0, 0.3, "", Live, Linear, "Bends the shape by waves that repeat every 240 frames.", {}, {is_generated}},
    {"register", "Find the sensor's motion", false, 0, 0, "", OnRestart, Linear, "Fits a rigid motion between each frame's network and the last one."},
  });
  return schema;
}
// clang-format on

}  // namespace dynascope::neural_gas
