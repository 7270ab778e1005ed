#include "app/overlay/offscreen_renderer.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/overlay/annotations.h"
#include "kernels/core/error.h"
#include "sim/base/text.h"

namespace dynascope {

OffscreenRenderer::OffscreenRenderer(glm::ivec2 size, int largest_tile)
    : size_(size),
      tile_size_(glm::min(size, largest_tile)),
      film_(make_texture(GL_RGBA8, tile_size_)),
      film_buffer_(make_framebuffer({film_})) {}

void OffscreenRenderer::read_back(const Tile& tile, glm::ivec2 from, glm::ivec2 to, Picture& picture) {
  const glm::ivec2 size = to - from;
  const Index channels = tile.is_transparent ? 4 : 3;
  pixels_.resize(channels * size.x * size.y);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(from.x - tile.origin.x, from.y - tile.origin.y, size.x, size.y, tile.is_transparent ? GL_RGBA : GL_RGB,
               GL_UNSIGNED_BYTE, pixels_.data());
  for (Index y = 0; y < size.y; ++y) {
    const std::uint8_t* row = &pixels_[channels * size.x * y];
    const Index first = (size_.y - 1 - from.y - y) * size_.x + from.x;
    if (!tile.is_transparent) std::copy_n(row, 3 * size.x, &picture.rgb[3 * first]);
    // A PNG's colours are not multiplied by their opacity.
    for (Index x = 0; tile.is_transparent && x < size.x; ++x) {
      const int alpha = picture.alpha[first + x] = row[4 * x + 3];
      for (int k = 0; k < 3 && alpha > 0; ++k)
        picture.rgb[3 * (first + x) + k] = std::min((row[4 * x + k] * 255 + alpha / 2) / alpha, 255);
    }
  }
}

Picture OffscreenRenderer::take(const Frame& frame, const View& view, bool is_transparent) {
  // In software, samples are rationed so that a picture takes seconds.
  constexpr int kSoftwarePixels = 4'000'000;
  const int area = size_.x * size_.y;
  const int samples = gl_is_software() ? std::clamp(kSoftwarePixels / area, 1, 4) : 16;
  Picture picture{size_.x, size_.y, std::vector<std::uint8_t>(std::size_t{3} * area),
                  std::vector<std::uint8_t>(is_transparent ? area : 0)};
  Tile tile(size_);
  tile.size = tile_size_;
  tile.is_transparent = is_transparent;
  // Text grows with the picture.
  const float scale = std::max(static_cast<float>(std::min(size_.y, size_.x * 3 / 4)) / 760, 0.6F);
  tile.strip = legend_strip(frame, view, size_, scale);
  const glm::ivec2 kept = glm::mix(tile_size_ - 2 * tile.margin(), size_, glm::equal(tile_size_, size_));
  const glm::ivec2 count = (size_ + kept - 1) / kept;
  for (int i = 0; i < count.x * count.y; ++i) {
    const glm::ivec2 from = kept * glm::ivec2(i % count.x, i / count.x);
    tile.origin = glm::clamp(from - tile.margin(), glm::ivec2(0), size_ - tile_size_);
    for (int sample = 0; sample < samples; ++sample) renderer_.draw(frame, view, tile, sample);
    renderer_.present(film_buffer_, tile_size_);
    if (i == 0) {
      overlay_.begin(size_, tile.strip, scale, 1);
      draw_annotations(renderer_, frame, view, frame.metrics);
    }
    overlay_.end({tile.origin.x, size_.y - tile.origin.y - tile_size_.y}, tile_size_);
    read_back(tile, from, glm::min(from + kept, size_), picture);
  }
  return picture;
}

glm::ivec2 parse_picture_size(std::string_view text) {
  const std::string lower = lower_case(text);
  const std::size_t cross = lower.find('x');
  const auto side = [&](std::string_view digits) {
    const double pixels = parse_number(trimmed(digits)).value_or(0);
    if (cross == std::string::npos || pixels != std::floor(pixels) || pixels < kSmallestPicture ||
        pixels > kLargestPicture) {
      throw InputError(fmt::format("the size {} is not valid. Use WIDTHxHEIGHT, such as 1920x1080, each from {} to {}",
                                   quote(text), kSmallestPicture, kLargestPicture));
    }
    return static_cast<int>(pixels);
  };
  return {side(lower.substr(0, cross)), side(lower.substr(cross + 1))};
}

}  // namespace dynascope
