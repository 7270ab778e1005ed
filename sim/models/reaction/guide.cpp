// What reaction and diffusion offer a newcomer.
#include "sim/formats/volume/volume_reader.h"
#include "sim/models/reaction/reaction.h"

namespace dynascope::reaction {

Guide guide() {
  return {.subject = "Reaction and diffusion",
          .main_keys = {{"", {"dimensions", "resolution", "boundary"}},
                        {"domain", {"file", "shape", "size", "at", "keeps"}},
                        {"region", {"file", "shape", "size", "at"}}},
          .zones = {"region"},
          .purposes = {{.label = "Patterns that grow in it",
                        .help = "A reaction fills its inside.",
                        .holds = Purpose::Holds::Mesh,
                        .extensions = mesh_extensions(),
                        .preset = "reaction/gray-scott-3d"},
                       {.label = "Patterns that grow in this picture",
                        .help = "A reaction fills its light or its dark part.",
                        .extensions = {".png"},
                        .preset = "reaction/gray-scott",
                        .keys = {"mask_keeps"}},
                       {.label = "Run this Ready pattern",
                        .help = "With its own equations and start.",
                        .extensions = {".vti"},
                        .suits = [](const Path& file) { return !may_be_volume(file); },
                        .preset = "reaction/ready"}}};
}

}  // namespace dynascope::reaction
