#include "app/viewer/panel.h"

#include <imgui.h>

#include <algorithm>

#include "app/overlay/controls.h"
#include "sim/base/text.h"
#include "sim/scene/registry.h"

namespace dynascope {
namespace {

void draw_timeline(Controller& controller) {
  const SessionStatus& status = controller.status();
  const Index start = 0;
  Index step = status.clock.step;
  if (ImGui::SliderScalar("Timeline", ImGuiDataType_S64, &step, &start, &status.furthest_step, "step %lld",
                          ImGuiSliderFlags_NoInput))
    controller.seek({.steps = step});
  if (status.others.empty() || !ImGui::BeginCombo("Branch", status.results.name.c_str())) return;
  for (const BranchResults& other : status.others) {
    if (ImGui::Selectable(other.name.c_str())) controller.track(controller.session().switch_branch(other.name));
  }
  ImGui::EndCombo();
}

void draw_probes(const SessionStatus& status, View& view) {
  for (const Chart& chart : charts_of(*status.scene->type, view, {status.results}, {})) {
    if (chart.title.empty()) continue;
    std::vector<float> points;
    for (const auto& [x, y] : chart.curves[0].points)
      if (std::isfinite(y)) points.push_back(static_cast<float>(y));
    const std::string value =
        chart.is_over_time() && !points.empty() ? format_number(points.back()) + " " + chart.up.unit : chart.note;
    ImGui::PlotLines(chart.name.c_str(), points.data(), static_cast<int>(points.size()), 0, value.c_str(), FLT_MAX,
                     FLT_MAX, {0, 4 * ImGui::GetFontSize()});
  }
  if (view.probes.empty()) return ImGui::TextDisabled("P drops a probe under the pointer.");
  if (ImGui::Button("Remove the last probe")) view.probes.pop_back();
}

void draw_playback(Controller& controller) {
  const SessionStatus& status = controller.status();
  if (ImGui::BeginCombo("Preset", status.scene->title.c_str())) {
    for (const std::string& name : preset_names()) {
      if (ImGui::Selectable(name.c_str())) controller.open(name);
    }
    ImGui::EndCombo();
  }
  if (ImGui::Button(status.playing ? "Pause###play" : "Play###play", {4 * ImGui::GetFontSize(), 0}))
    controller.toggle_play();
  ImGui::SameLine();
  if (ImGui::Button("Step")) controller.track(controller.session().step());
  ImGui::SameLine();
  if (ImGui::Button("Restart")) controller.restart();
  draw_timeline(controller);
  static const Parameter speed{"speed",
                               "Playback",
                               1.0,
                               0,
                               100,
                               "×",
                               Applies::Live,
                               Scale::Logarithmic,
                               "A multiple of the scene's pace. At 0 it runs as fast as it can."};
  if (const auto value = parameter_control(speed, controller.speed())) controller.set_speed(std::get<double>(*value));
}

void draw_numbers(const SessionStatus& status, const View& view) {
  const std::vector<Quantity>& metrics = status.scene->type->metrics;
  const Series& series = *status.results.series;
  for (std::size_t i = 0; i < status.metrics.size(); ++i) {
    if (std::isnan(status.metrics[i])) continue;
    const std::string value = format_number(status.metrics[i]) + " " + metrics[i].unit;
    if (std::ranges::count(view.plotted, metrics[i].name) == 0) {
      ImGui::LabelText(metrics[i].label.c_str(), "%s", value.c_str());
      continue;
    }
    std::vector<float> points;
    for (const SeriesRow& row : series) {
      if (std::isfinite(row.metrics[i])) points.push_back(static_cast<float>(row.metrics[i]));
    }
    ImGui::PlotLines(metrics[i].label.c_str(), points.data(), static_cast<int>(points.size()), 0, value.c_str(),
                     FLT_MAX, FLT_MAX, {0, 4 * ImGui::GetFontSize()});
    const auto reference = std::ranges::find(status.references, metrics[i].name, &Reference::metric);
    if (reference != status.references.end())
      ImGui::LabelText(reference->source.c_str(), "%s", format_number(reference->at(status.clock.time())).c_str());
  }
  ImGui::Separator();
  for (const Derived& row : status.derived) ImGui::LabelText(row.label.c_str(), "%s", row.value.c_str());
  for (const std::string& warning : status.warnings) ImGui::TextWrapped("%s", warning.c_str());
}

void draw_equations(Controller& controller, EquationsBox& box) {
  constexpr std::size_t kRoomToType = 4096;
  const Settings& settings = *controller.status().settings;
  const std::string& key = settings.schema().declarations()->key;
  if (box.typed == box.running) box.typed = settings.word(key);
  box.running = settings.word(key);
  box.typed.resize(box.typed.size() + kRoomToType);
  const bool entered =
      ImGui::InputTextMultiline("##equations", box.typed.data(), box.typed.size(), {-1, 14 * ImGui::GetFontSize()},
                                ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_CtrlEnterForNewLine);
  box.typed.resize(box.typed.find('\0'));
  if (entered) controller.set(key, box.typed);
  ImGui::TextDisabled("Enter applies. Ctrl+Enter starts a line.");
  if (box.typed != box.running && ImGui::Button("Revert")) box.typed = box.running;
}

void draw_view(View& view) {
  for (Layer& layer : view.layers) {
    if (!ImGui::TreeNode(layer.name.c_str(), "%s (%s)", layer.name.c_str(), layer.type.c_str())) continue;
    settings_controls(layer.settings,
                      [&](const std::string& key, const Value& value) { layer.settings.set(key, value); });
    ImGui::TreePop();
  }
  settings_controls(view.settings, [&](const std::string& key, const Value& value) { view.settings.set(key, value); });
}

template <class Contents>
void tab(const char* name, Contents contents) {
  if (!ImGui::BeginTabItem(name)) return;
  contents();
  ImGui::EndTabItem();
}

}  // namespace

void draw_panel(Controller& controller, EquationsBox& equations) {
  if (!controller.has_scene()) return;
  const float em = ImGui::GetFontSize();
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({screen.x - 0.7F * em, 0.7F * em}, ImGuiCond_Always, {1, 0});
  ImGui::SetNextWindowSizeConstraints({26 * em, 0}, {26 * em, std::max(screen.y - 10 * em, 8 * em)});
  if (ImGui::Begin("Controls (Tab hides)", nullptr, ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoMove)) {
    ImGui::PushItemWidth(11.5F * em);
    draw_playback(controller);
    if (ImGui::BeginTabBar("pages")) {
      tab("Parameters", [&] {
        settings_controls(*controller.status().settings,
                          [&](const std::string& key, const Value& value) { controller.set(key, value); });
      });
      if (controller.status().settings->schema().declarations() != nullptr) {
        tab("Equations", [&] { draw_equations(controller, equations); });
      }
      tab("Results", [&] {
        draw_probes(controller.status(), controller.view());
        draw_numbers(controller.status(), controller.view());
      });
      tab("View", [&] { draw_view(controller.view()); });
      if (Settings& brush = controller.view().brush; brush.schema().has("on")) {
        tab("Brush", [&] {
          settings_controls(brush, [&](const std::string& key, const Value& value) { brush.set(key, value); });
        });
      }
      ImGui::EndTabBar();
    }
    ImGui::PopItemWidth();
  }
  ImGui::End();
}

void draw_messages(Controller& controller, std::string& error) {
  const std::optional<std::string>& fault = controller.status().fault;
  const std::string& obstacle = controller.status().obstacle;
  if (error.empty() && !fault && obstacle.empty()) return;
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({screen.x / 2, screen.y * 0.9F}, ImGuiCond_Always, {0.5F, 1});
  ImGui::SetNextWindowSize({32 * ImGui::GetFontSize(), 0});
  ImGui::Begin("Message", nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
  ImGui::TextWrapped("%s", error.empty() ? fault.value_or(obstacle).c_str() : error.c_str());
  if (!error.empty()) {
    if (ImGui::Button("Close")) error.clear();
  } else if (fault) {
    if (ImGui::Button("Back to the last snapshot")) controller.track(controller.session().rewind_to_snapshot());
    ImGui::SameLine();
    if (ImGui::Button("Replay to before the fault")) controller.track(controller.session().replay_to_before_fault());
  }
  ImGui::End();
}

}  // namespace dynascope
