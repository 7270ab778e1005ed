// Finished pictures at any size, for export.
#pragma once

#include "app/overlay/overlay.h"
#include "render/renderer.h"
#include "sim/formats/image/picture_files.h"

namespace dynascope {

class OffscreenRenderer {
 public:
  // A picture with a longer side than `largest_tile` is drawn in tiles.
  explicit OffscreenRenderer(glm::ivec2 size, int largest_tile = 4096);

  Picture take(const Frame& frame, const View& view, bool is_transparent = false);

 private:
  void read_back(const Tile& tile, glm::ivec2 from, glm::ivec2 to, Picture& picture);

  glm::ivec2 size_;
  glm::ivec2 tile_size_;
  Renderer renderer_;
  Overlay overlay_;
  GlObject film_;
  GlObject film_buffer_;
  std::vector<std::uint8_t> pixels_;
};

// Reads "WIDTHxHEIGHT", or throws InputError.
glm::ivec2 parse_picture_size(std::string_view text);

}  // namespace dynascope
