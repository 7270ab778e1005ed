#include "app/overlay/photographer.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/overlay/annotations.h"
#include "kernels/core/error.h"
#include "sim/io/text.h"

namespace dynascope {

Photographer::Photographer(glm::ivec2 size)
    : size_(size), film_(make_texture(GL_RGBA8, size)), film_buffer_(make_framebuffer({film_})) {}

Picture Photographer::take(const Frame& frame, const View& view) {
  // In software, samples are rationed so that a picture takes seconds.
  constexpr int kSoftwarePixels = 4'000'000;
  const int samples = gl_is_software() ? std::clamp(kSoftwarePixels / (size_.x * size_.y), 1, 4) : 16;
  for (int sample = 0; sample < samples; ++sample) renderer_.draw(frame, view, size_, sample);
  renderer_.present(film_buffer_, size_);

  // Text grows with the picture.
  const auto height = static_cast<float>(std::min(size_.y, size_.x * 3 / 4));
  overlay_.begin(size_, std::max(height / 760, 0.6F), 1);
  draw_annotations(renderer_, frame, view);
  overlay_.end();

  const std::ptrdiff_t row = std::ptrdiff_t{3} * size_.x;
  Picture picture{size_.x, size_.y, std::vector<std::uint8_t>(row * size_.y)};
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, size_.x, size_.y, GL_RGB, GL_UNSIGNED_BYTE, picture.rgb.data());
  const auto line = [&](int y) { return picture.rgb.begin() + y * row; };
  for (int y = 0; y < size_.y / 2; ++y) std::swap_ranges(line(y), line(y + 1), line(size_.y - 1 - y));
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
