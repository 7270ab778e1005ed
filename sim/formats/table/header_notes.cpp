#include "sim/formats/table/header_notes.h"

#include <fmt/format.h>

#include "sim/base/text.h"

namespace dynascope {
namespace {

constexpr std::string_view kCoordinateSystem = "coordinate_system";
constexpr std::string_view kColumn = "column";
// Other programs read these files with buffers of 1024 bytes a line.
constexpr std::size_t kLongestNote = 900;

std::string note(std::string_view comment, std::string_view key, std::string_view text) {
  return fmt::format("{} {} \"{}\"\n", comment, key, text);
}

std::vector<std::string> notes(std::string_view file, std::string_view key) {
  std::vector<std::string> found;
  for (LineReader lines(file); lines.next_line();) {
    const std::string_view first = lines.word();
    if (first == "ply" || first == "format") continue;
    if (!first.starts_with('#') && first != "comment") break;
    if (lines.word() != key) continue;
    const std::string_view text = lines.rest_of_line();
    if (text.size() >= 2 && text.front() == '"' && text.back() == '"')
      found.emplace_back(text.substr(1, text.size() - 2));
  }
  return found;
}

}  // namespace

std::string coordinate_system_notes(std::string_view comment, std::string_view coordinate_system) {
  const std::string text = plain_text(coordinate_system);
  std::string lines;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view piece = shortened(rest, kLongestNote);
    lines += note(comment, kCoordinateSystem, piece);
    rest.remove_prefix(piece.size());
  }
  return lines;
}

std::string column_notes(std::string_view comment, const std::vector<std::string>& names) {
  std::string lines;
  for (const std::string& name : names) lines += note(comment, kColumn, name);
  return lines;
}

std::string noted_coordinate_system(std::string_view file) {
  return fmt::to_string(fmt::join(notes(file, kCoordinateSystem), ""));
}

std::vector<std::string> noted_columns(std::string_view file) { return notes(file, kColumn); }

}  // namespace dynascope
