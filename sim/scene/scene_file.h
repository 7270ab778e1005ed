// Scenes as TOML (see docs/files.md).
#pragma once

#include <string>
#include <string_view>

#include "sim/formats/image/picture_files.h"
#include "sim/scene/scene.h"

namespace dynascope {

constexpr int kFormatVersion = 1;

// `source` names the text in messages, and an input's path is relative to its folder. `embedded_input`, if given,
// stands in for that file. Throws InputError with the line of the first fault.
Scene parse_scene(std::string_view text, const Path& source, std::shared_ptr<const std::string> embedded_input = {});
Scene read_scene(const Path& path, std::shared_ptr<const std::string> embedded_input = {});

// Complete: every parameter is written, so later changes of default cannot alter the run.
std::string format_scene(const Scene& scene, const Path& folder);
// If the input file has gone or changed since it was read, a copy is put beside the scene.
void write_scene(Scene scene, const Path& path);

// What a picture in `folder` needs to carry to bring this step back. A larger input is only named.
constexpr std::size_t kMaxEnclosedInput = 32'000'000;
PngMetadata png_metadata_of(Scene scene, Index step, const Path& folder,
                            std::size_t max_input_bytes = kMaxEnclosedInput);
// Empty unless the file is such a picture.
std::optional<Scene> scene_in_picture(const Path& path);

}  // namespace dynascope
