// Lines and text over the picture, in a colour that contrasts with its background.
#pragma once

#include <imgui.h>

#include <algorithm>
#include <array>
#include <glm/common.hpp>
#include <string>
#include <vector>

#include "app/overlay/overlay.h"
#include "render/colour_map.h"

namespace dynascope {

constexpr std::array<glm::vec3, 3> kAxisColours = {{{0.93F, 0.4F, 0.38F}, {0.4F, 0.78F, 0.45F}, {0.4F, 0.62F, 0.98F}}};

inline ImU32 packed(glm::vec3 colour) { return ImGui::ColorConvertFloat4ToU32({colour.r, colour.g, colour.b, 1}); }
inline ImVec2 im(glm::vec2 v) { return {v.x, v.y}; }

struct Pen {
  ImDrawList& list = *ImGui::GetBackgroundDrawList();
  float em = ImGui::GetFontSize();
  glm::vec2 corner = Overlay::stage();
  glm::vec3 paper;
  glm::vec3 ink;

  explicit Pen(glm::vec3 background)
      : paper(background), ink(lightness(background) < 0.6F ? glm::vec3(0.9F, 0.92F, 0.96F) : glm::vec3(0.08F)) {}

  // `align` is 0 for left, 1 for right. An outline in the background's colour keeps text legible over anything.
  void text(glm::vec2 at, const std::string& words, float align = 0, float strength = 1) const {
    at = glm::floor(at - glm::vec2(align * ImGui::CalcTextSize(words.c_str()).x, 0));
    const float rim = std::max(1.0F, std::floor(em / 15));
    for (const glm::vec2 shift : {glm::vec2(rim, 0), {-rim, 0}, {0, rim}, {0, -rim}}) {
      list.AddText(im(at + shift), packed(paper), words.c_str());
    }
    list.AddText(im(at), packed(glm::mix(paper, ink, strength)), words.c_str());
  }

  void ring(glm::vec2 at) const {
    list.AddCircle(im(at), 0.35F * em, packed(paper), 24, em / 4);
    list.AddCircle(im(at), 0.35F * em, packed(ink), 24, em / 8);
  }

  // With such an outline.
  void line(const std::vector<ImVec2>& points, bool is_closed, float strength = 1) const {
    const ImDrawFlags flags = is_closed ? ImDrawFlags_Closed : 0;
    list.AddPolyline(points.data(), static_cast<int>(points.size()), packed(paper), flags, em / 4);
    list.AddPolyline(points.data(), static_cast<int>(points.size()), packed(glm::mix(paper, ink, strength)), flags,
                     em / 10);
  }
};

}  // namespace dynascope
