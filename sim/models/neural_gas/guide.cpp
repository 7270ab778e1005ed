// What the neural gas offers a newcomer.
#include "sim/formats/points/point_settings.h"
#include "sim/models/neural_gas/neural_gas.h"

namespace dynascope::neural_gas {

Guide guide() {
  return {.subject = "Clouds to meshes",
          .main_keys = {{"", {"shape", "units", "surface"}}},
          .purposes = {{.label = "A mesh of this cloud",
                        .help = "A growing neural gas learns its surface.",
                        .holds = Purpose::Holds::Points,
                        .extensions = feature_extensions(),
                        .preset = "neural-gas/cloud",
                        .keys = point_file_keys()},
                       {.label = "Follow this sequence of clouds",
                        .help = "A growing neural gas tracks them, and finds how the sensor moved.",
                        .extensions = {kFramesExtension},
                        .preset = "neural-gas/registration"}}};
}

}  // namespace dynascope::neural_gas
