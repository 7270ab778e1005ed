#include "app/overlay/controls.h"

#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>

#include "app/live/wording.h"
#include "render/colour_map.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

std::optional<double> number_control(const Parameter& parameter, const std::string& label, double number) {
  ImGuiStorage& storage = *ImGui::GetStateStorage();
  const ImGuiID held_key = ImGui::GetID((label + " held").c_str());
  // While a slider is held, it shows its own position: a parameter that restarts the run has not changed yet.
  const float held = storage.GetFloat(held_key, -1);
  float position = held >= 0 ? held : static_cast<float>(parameter.slider_position(number));
  const std::string text = format_number(held >= 0 ? parameter.slider_number(held) : number, 3) + " " + parameter.unit;
  if (!parameter.has_slider()) {
    auto dragged = static_cast<float>(number);
    const bool moved = ImGui::DragFloat(label.c_str(), &dragged, std::max(std::abs(dragged), 0.01F) / 100, 0, 0, "%.4g",
                                        ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat);
    return moved ? std::optional(std::clamp<double>(dragged, parameter.low, parameter.high)) : std::nullopt;
  }
  const bool moved = ImGui::SliderFloat(label.c_str(), &position, 0, 1, text.c_str(),
                                        ImGuiSliderFlags_NoInput | ImGuiSliderFlags_NoRoundToFormat);
  storage.SetFloat(held_key, ImGui::IsItemActive() ? position : -1);
  const bool commits = parameter.applies == Applies::Live ? moved : ImGui::IsItemDeactivatedAfterEdit();
  return commits ? std::optional(parameter.slider_number(position)) : std::nullopt;
}

std::optional<Value> choice_control(const Parameter& parameter, const std::string& word) {
  std::optional<Value> picked;
  if (parameter.choices.empty()) {
    glm::vec3 colour = parse_colour(word);
    if (!ImGui::ColorEdit3(parameter.label.c_str(), &colour.r, ImGuiColorEditFlags_NoInputs)) return picked;
    const glm::ivec3 bytes(colour * 255.0F + 0.5F);
    return fmt::format("#{:02x}{:02x}{:02x}", bytes.r, bytes.g, bytes.b);
  }
  if (!ImGui::BeginCombo(parameter.label.c_str(), word.c_str())) return picked;
  for (const std::string& choice : parameter.choices) {
    if (ImGui::Selectable(choice.c_str(), choice == word)) picked = choice;
  }
  ImGui::EndCombo();
  return picked;
}

std::optional<Value> bare_control(const Parameter& parameter, const Value& value) {
  if (parameter.is_counter) {
    const bool is_pressed = ImGui::Button((parameter.button_text(value) + "###count").c_str());
    return is_pressed ? std::optional(parameter.counted_up(value)) : std::nullopt;
  }
  if (const auto* word = std::get_if<std::string>(&value)) {
    if (!parameter.varies_in_time) return choice_control(parameter, *word);
    ImGui::LabelText(parameter.label.c_str(), "%s", word->c_str());
    return std::nullopt;
  }
  if (const auto* flag = std::get_if<bool>(&value)) {
    bool ticked = *flag;
    return ImGui::Checkbox(parameter.label.c_str(), &ticked) ? std::optional<Value>(ticked) : std::nullopt;
  }
  std::optional<Value> changed;
  if (const auto* vector = std::get_if<Double3>(&value)) {
    for (int axis = 0; axis < 3; ++axis) {
      if (const auto number = number_control(parameter, parameter.label + " " + "xyz"[axis], (*vector)[axis])) {
        Double3 moved = *vector;
        moved[axis] = *number;
        changed = moved;
      }
    }
  } else if (const auto number = number_control(parameter, parameter.label, as_number(value))) {
    changed = parameter.checked(*number);
  }
  return changed;
}

}  // namespace

std::optional<Value> parameter_control(const Parameter& parameter, const Value& value) {
  ImGui::PushID(parameter.key.c_str());
  ImGui::BeginGroup();
  std::optional<Value> changed = bare_control(parameter, value);
  ImGui::EndGroup();
  if (ImGui::IsItemHovered() && !ImGui::IsAnyItemActive()) {
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(22 * ImGui::GetFontSize());
    ImGui::TextUnformatted(parameter.tooltip().c_str());
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
  }
  ImGui::PopID();
  return changed;
}

void settings_controls(const Settings& settings, const OnChange& on_change) {
  std::string group;
  bool open = false;
  for (const Parameter& parameter : settings.schema().parameters()) {
    if (!settings.is_active(parameter) || parameter.is_text) continue;
    if (parameter.group != group) {
      open = ImGui::CollapsingHeader(parameter.group.c_str(), group.empty() ? ImGuiTreeNodeFlags_DefaultOpen : 0);
      group = parameter.group;
    }
    if (!open) continue;
    if (const auto value = parameter_control(parameter, settings[parameter.key])) on_change(parameter.key, *value);
  }
}

void pinned_controls(const Settings& settings, std::vector<std::string> keys, glm::vec2 taken,
                     const OnChange& on_change) {
  constexpr std::size_t kMaxUnasked = 6;
  const Schema& schema = settings.schema();
  std::erase_if(keys, [&](const std::string& key) { return !schema.has(key); });
  // New equations get sliders for their own parameters.
  if (std::ranges::none_of(keys, [&](const std::string& key) { return schema[key].is_declared; })) {
    for (const Parameter& parameter : schema.parameters()) {
      if (parameter.is_declared && keys.size() < kMaxUnasked) keys.push_back(parameter.key);
    }
  }
  if (keys.empty()) return;
  const float em = ImGui::GetFontSize();
  // It is slow to go back up, or it would jump about as the numbers change.
  ImGuiStorage& storage = *ImGui::GetStateStorage();
  const float right = ImGui::GetIO().DisplaySize.x - 0.7F * em;
  const ImGuiID width_key = ImGui::GetID("pinned width");
  const float gap = right - storage.GetFloat(width_key) - taken.x;
  float& top = *storage.GetFloatRef(ImGui::GetID("pinned top"));
  if (!ImGui::IsAnyItemActive()) top = gap < 0 ? taken.y : gap > 4 * em ? 0 : top;
  ImGui::SetNextWindowPos({right, std::max(top, 0.7F * em)}, ImGuiCond_Always, {1, 0});
  ImGui::Begin("Pinned", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoMove);
  ImGui::PushItemWidth(10 * em);
  for (const std::string& key : keys) {
    if (!settings.is_active(settings.schema()[key])) continue;
    Parameter shown = schema[key];
    // Outside its group, "Rotation" would not say whose it is.
    shown.label = full_label(shown);
    if (const auto value = parameter_control(shown, settings[key])) on_change(key, *value);
  }
  ImGui::PopItemWidth();
  storage.SetFloat(width_key, ImGui::GetWindowWidth());
  ImGui::End();
}

}  // namespace dynascope
