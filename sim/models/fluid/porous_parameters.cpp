#include "sim/models/fluid/fluid.h"

namespace dynascope::fluid {

using namespace std::string_literals;
using enum Applies;
using enum Scale;

// clang-format off
void add_porous_parameters(Schema& schema) {
  schema.add_group("Porous sample", {
    {"pressure_gradient", "Pressure gradient", 1000.0, 1e-6, 1e9, "Pa/m", Live, Logarithmic,
     "Against the flow. That creeps, so this scales the fields and leaves the permeability alone."},
    {"flow_axis", "Flow along", "x"s, 0, 0, "", OnRestart, Linear, "With all, it takes each in turn, for the whole tensor.", {"x", "y", "z", "all"}},
    {"diffusion", "Also diffusion", false, 0, 0, "", Live, Linear, "Gives the diffusive tortuosity and the formation factor, once the flow has settled."},
    {"sides", "Sides", "walls"s, 0, 0, "", OnRestart, Linear, "The four faces along the flow.", {"walls", "periodic"}},
    {"threshold", "Threshold", 0.0, -1e30, 1e30, "", OnRestart, Linear,
     "For a scan of grey levels: those below it get the label 0, and the rest 1. At 0 the scan's values are the labels."},
    {"pore_label", "Pore label", Index{0}, -32768, 65535, "", OnRestart, Linear, "Every other label is solid.", {}, {}, "",
     false, false, std::pair(0.0, 255.0)},
    {"voxel_size", "Voxel size", 0.0, 0, 10, "m", OnRestart, Logarithmic,
     "At 0 it is the scan's own spacing. If the file does not fix that, the permeability is given only in voxels."},
    {"channel", "Channel", Index{0}, 0, 4096, "", OnRestart, Linear, "Of a scan that has several, from 1.", {}, {}, "", false, false, std::pair(0.0, 8.0)},
    {"frame", "Frame", Index{0}, 0, 4096, "", OnRestart, Linear, "Of a scan that is a series in time, from 1.", {}, {}, "", false, false, std::pair(0.0, 100.0)},
    {"scan_axes", "Scan's axes", "world"s, 0, 0, "", OnRestart, Linear,
     "Swapped and flipped to point as the file's directions say; or as they are stored, with x fastest.", {"world", "stored"}},
    {"tolerance", "Tolerance", 1e-3, 1e-6, 0.1, "", Live, Logarithmic,
     "The run ends when the permeability has less than this part of itself still to change."},
    {"relaxation_time", "Relaxation time", 0.0, 0, 3, "", OnRestart, Linear,
     "Of the lattice, from 0.51. At 0 it is chosen. It changes only how soon the flow settles."},
    {"grains.sample", "Sample size", 0.001, 1e-6, 10, "m", OnRestart, Logarithmic,
     "With no scan, the sample is a cube of overlapping grains, this long."},
    {"grains.diameter", "Grain size", 0.18, 0.02, 0.5, "", OnRestart, Logarithmic, "As a fraction of that cube's side."},
    {"grains.porosity", "Porosity", 0.35, 0.02, 0.95, "", OnRestart, Linear, "Of that cube."},
  }, {{"problem", {"porous"s}}});
}
// clang-format on

}  // namespace dynascope::fluid
