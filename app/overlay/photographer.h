// Finished pictures at any size, for export.
#pragma once

#include "app/overlay/overlay.h"
#include "render/renderer.h"
#include "sim/io/picture_files.h"

namespace dynascope {

class Photographer {
 public:
  explicit Photographer(glm::ivec2 size);

  Picture take(const Frame& frame, const View& view);

 private:
  glm::ivec2 size_;
  Renderer renderer_;
  Overlay overlay_;
  GlObject film_;
  GlObject film_buffer_;
};

// Reads "WIDTHxHEIGHT", or throws InputError.
glm::ivec2 parse_picture_size(std::string_view text);

}  // namespace dynascope
