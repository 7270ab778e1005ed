#include "app/overlay/legends.h"

#include "app/overlay/annotations.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

// In heights of the text.
constexpr float kBarWidth = 12;
constexpr float kLegendGap = 1.6F;
constexpr float kLegendRow = 3.6F;

int legends_in_a_row(float width, float em) {
  return std::max(static_cast<int>((width / em - 1) / (kBarWidth + kLegendGap)), 1);
}

std::string title_of(const Legend& legend) {
  return legend.unit.empty() ? legend.title : legend.title + " (" + legend.unit + ")";
}

// Enough to tell its ends apart, as for the heights of a plateau.
int legend_digits(const Legend& legend) {
  if (legend.is_logarithmic) return 2;
  const double span = std::abs(legend.value_at(1) - legend.value_at(0));
  return 3 + static_cast<int>(std::clamp(std::log10(std::abs(legend.value_at(0)) / std::max(span, 1e-300)), 0.0, 4.0));
}

void draw_legend(const Pen& pen, const Legend& legend, glm::vec2 top_left) {
  constexpr int kBands = 32;
  const float width = kBarWidth * pen.em;
  const glm::vec2 bar = glm::floor(top_left + glm::vec2(0, 1.25F * pen.em));
  const auto& colours = colour_maps()[legend.colour_map].colours;
  for (int i = 0; i < kBands; ++i) {
    const ImU32 left = packed(colours[i * (ColourMap::kEntries - 1) / kBands]);
    const ImU32 right = packed(colours[(i + 1) * (ColourMap::kEntries - 1) / kBands]);
    const float from = width * static_cast<float>(i) / kBands;
    pen.list.AddRectFilledMultiColor(im(bar + glm::vec2(from, 0)),
                                     im(bar + glm::vec2(from + width / kBands, 0.65F * pen.em)), left, right, right,
                                     left);
  }
  pen.text(top_left, title_of(legend));
  for (const float t : {0.0F, 0.5F, 1.0F}) {
    pen.text(bar + glm::vec2(t * width, 0.8F * pen.em), format_number(legend.value_at(t), legend_digits(legend)), t,
             0.8F);
  }
}

}  // namespace

int legend_strip(const Frame& frame, const View& view, glm::ivec2 size, float scale) {
  if (frame.type == nullptr || !view.settings.flag("annotations")) return 0;
  const float em = Overlay::em_at(scale);
  const int rows = ceil_div(frame.coloured_layers, legends_in_a_row(static_cast<float>(size.x), em));
  return std::min(static_cast<int>(static_cast<float>(rows) * kLegendRow * em), size.y / 2);
}

float draw_legends(const Pen& pen, std::span<const Legend> legends) {
  const int in_a_row = std::min(legends_in_a_row(pen.corner.x, pen.em), static_cast<int>(legends.size()));
  float width = kBarWidth * pen.em;
  for (const Legend& legend : legends) width = std::max(width, ImGui::CalcTextSize(title_of(legend).c_str()).x);
  const glm::vec2 step(std::min(width + kLegendGap * pen.em, (pen.corner.x - pen.em) / static_cast<float>(in_a_row)),
                       kLegendRow * pen.em);
  const glm::vec2 corner(pen.corner.x + 0.4F * pen.em, ImGui::GetIO().DisplaySize.y + 0.3F * pen.em);
  for (int i = 0; const Legend& legend : legends) {
    draw_legend(pen, legend, corner - step * glm::vec2(glm::ivec2(in_a_row - i % in_a_row, 1 + i / in_a_row)));
    ++i;
  }
  return corner.x - step.x * static_cast<float>(in_a_row);
}

}  // namespace dynascope
