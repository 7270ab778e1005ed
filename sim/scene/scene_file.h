// Scenes as TOML (see docs/files.md).
#pragma once

#include <string>
#include <string_view>

#include "sim/formats/image/picture_files.h"
#include "sim/scene/scene.h"

namespace dynascope {

// Format 1 had no [objects]. Its fixed slots are stock objects now, so its keys mean what they meant.
constexpr int kFormatVersion = 2;

// What a checkpoint or a picture carries in place of the files that its scene names.
struct EmbeddedFiles {
  std::shared_ptr<const std::string> input;
  std::string of_objects;  // an archive, by their hashes; empty if there are none
};

EmbeddedFiles embedded_files_of(const Scene& scene);

// `source` names the text in messages, and paths are relative to its folder. Throws InputError with the line of the
// first fault.
Scene parse_scene(std::string_view text, const Path& source, const EmbeddedFiles& embedded = {});
Scene read_scene(const Path& path, const EmbeddedFiles& embedded = {});

// Complete: every parameter is written, so later changes of default cannot alter the run.
std::string format_scene(const Scene& scene, const Path& folder);
// If a file that it names has gone or changed since it was read, a copy is put beside the scene.
void write_scene(Scene scene, const Path& path);

// What a picture in `folder` needs to carry to bring this step back. Larger files are only named.
constexpr std::size_t kMaxEnclosedInput = 32'000'000;
PngMetadata png_metadata_of(Scene scene, Index step, const Path& folder,
                            std::size_t max_input_bytes = kMaxEnclosedInput);
// Empty unless the file is such a picture.
std::optional<Scene> scene_in_picture(const Path& path);

}  // namespace dynascope
