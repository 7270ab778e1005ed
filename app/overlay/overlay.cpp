#include "app/overlay/overlay.h"

#include <backends/imgui_impl_opengl3.h>
#include <fontconfig/fontconfig.h>
#include <imgui.h>

#include "sim/base/files.h"

namespace dynascope {
namespace {

// A TrueType font with Greek letters and superscripts; empty if the system has none.
std::string find_font() {
  std::string path;
  FcPattern* pattern = FcNameParse(reinterpret_cast<const FcChar8*>("DejaVu Sans,sans-serif:fontformat=TrueType"));
  FcConfigSubstitute(nullptr, pattern, FcMatchPattern);
  FcDefaultSubstitute(pattern);
  FcResult result = FcResultNoMatch;
  if (FcPattern* match = FcFontMatch(nullptr, pattern, &result)) {
    FcChar8* file = nullptr;
    if (FcPatternGetString(match, FC_FILE, 0, &file) == FcResultMatch) path = reinterpret_cast<const char*>(file);
    FcPatternDestroy(match);
  }
  FcPatternDestroy(pattern);
  std::error_code ignored;
  return extension_of(path) == ".ttf" && std::filesystem::is_regular_file(path, ignored) ? path : "";
}

ImGuiStyle style_at(float scale) {
  ImGuiStyle style;
  ImGui::StyleColorsDark(&style);
  style.WindowRounding = 7;
  style.FrameRounding = style.GrabRounding = 4;
  style.WindowBorderSize = 0;
  style.WindowPadding = {10, 9};
  style.Colors[ImGuiCol_WindowBg] = {0.09F, 0.11F, 0.16F, 0.85F};
  style.Colors[ImGuiCol_FrameBg] = {0.19F, 0.23F, 0.31F, 0.8F};
  style.Colors[ImGuiCol_Header] = {0.19F, 0.25F, 0.36F, 0.9F};
  style.Colors[ImGuiCol_SliderGrab] = {0.26F, 0.52F, 0.86F, 0.6F};
  style.GrabMinSize = 7;
  style.ScaleAllSizes(scale);
  return style;
}

}  // namespace

Overlay::Overlay() : context_(ImGui::CreateContext()) {
  make_current();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui::GetIO().UserData = this;
  ImGui_ImplOpenGL3_Init("#version 330 core");
}

Overlay::~Overlay() {
  make_current();
  ImGui_ImplOpenGL3_Shutdown();
  ImGui::DestroyContext(context_);
}

void Overlay::make_current() const { ImGui::SetCurrentContext(context_); }

void Overlay::set_scale(float scale) {
  // Latin-1, Greek, and super- and subscripts.
  static constexpr std::array<ImWchar, 7> kGlyphs = {0x20, 0xFF, 0x391, 0x3C9, 0x2070, 0x2089, 0};
  static const std::string font = find_font();
  ImGui_ImplOpenGL3_DestroyDeviceObjects();
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  atlas.Clear();
  ImFontConfig config;
  config.SizePixels = em_at(scale);
  if (scale > 3) config.OversampleH = 1;  // or the atlas would outgrow a texture
  if (font.empty()) {
    atlas.AddFontDefault(&config);
  } else {
    atlas.AddFontFromFileTTF(font.c_str(), config.SizePixels, &config, kGlyphs.data());
  }
  ImGui::GetStyle() = style_at(scale);
  scale_ = scale;
}

glm::vec2 Overlay::stage() { return static_cast<const Overlay*>(ImGui::GetIO().UserData)->stage_; }

void Overlay::begin(glm::ivec2 size, int strip, float scale, float seconds) {
  stage_ = {size.x, size.y - strip};
  make_current();
  if (scale != scale_) set_scale(scale);
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {static_cast<float>(size.x), static_cast<float>(size.y)};
  io.DeltaTime = std::max(seconds, 1e-4F);
  feed_buttons();
  feed_keys();
  ImGui_ImplOpenGL3_NewFrame();
  ImGui::NewFrame();
}

void Overlay::end() const {
  make_current();
  end({}, {ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y});
}

void Overlay::end(glm::ivec2 origin, glm::ivec2 size) const {
  make_current();
  if (ImGui::GetDrawData() == nullptr) ImGui::Render();
  ImDrawData& data = *ImGui::GetDrawData();
  data.DisplayPos = {static_cast<float>(origin.x), static_cast<float>(origin.y)};
  data.DisplaySize = {static_cast<float>(size.x), static_cast<float>(size.y)};
  ImGui_ImplOpenGL3_RenderDrawData(&data);
}

}  // namespace dynascope
