#include "sim/formats/network/vessel_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/base/units.h"
#include "sim/formats/frame_archive.h"
#include "sim/formats/table/axis_names.h"

namespace dynascope {
namespace {

// What is left of a file's name without the word that says which table it holds.
std::pair<std::string, bool> family_of(const Path& path) {
  std::string stem = lower_case(path.stem().string());
  bool is_nodes = false;
  for (const std::string word : {"node", "vertices", "segment", "edge", "link"}) {
    const std::size_t at = stem.rfind(word);
    if (at == std::string::npos) continue;
    is_nodes = word == "node" || word == "vertices";
    stem.erase(at, word.size() + (stem[at + word.size()] == 's' ? 1 : 0));
    break;
  }
  std::erase_if(stem, [](char c) { return c == '-' || c == '_' || c == ' ' || c == '.'; });
  return {stem, is_nodes};
}

std::optional<Path> companion_of(const Path& path) {
  const auto [family, is_nodes] = family_of(path);
  std::vector<Path> found;
  std::error_code ignored;
  for (const auto& entry :
       std::filesystem::directory_iterator(std::filesystem::absolute(path).parent_path(), ignored)) {
    if (extension_of(entry.path()) == ".csv" && family_of(entry.path()) == std::pair(family, !is_nodes))
      found.push_back(entry.path());
  }
  if (found.size() > 1) {
    throw InputError(fmt::format("{}: both {} and {} could hold its other table. Keep only one beside it",
                                 path.string(), found[0].filename().string(), found[1].filename().string()));
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::vector<std::string> tables_in(std::string_view bytes, const Path& name) {
  if (!holds_frames(bytes)) return {as_utf8(bytes)};
  std::vector<std::string> texts;
  for (const ArchivedFile& file : unpack_frames(bytes, name)) texts.push_back(as_utf8(file.bytes));
  return texts;
}

}  // namespace

Heading::Heading(std::string_view text) {
  const std::string lower = lower_case(normalised(text));
  const std::size_t bracket = std::min(lower.find_first_of("(["), lower.size());
  if (bracket < lower.size()) unit = plain_text(bracketed_unit(text));
  std::vector<std::string> words(1);
  for (const char c : lower.substr(0, bracket)) {
    if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || static_cast<unsigned char>(c) > 127) {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  // A last word that is not UTF-8 is likely to be "µm", and must not pass for part of the name.
  if (unit.empty() && words.size() > 1 && (is_unit_suffix(words.back()) || plain_text(words.back()) != words.back())) {
    unit = plain_text(words.back());
    words.pop_back();
    if (words.size() > 1 && words.back() == "in") words.pop_back();
  }
  for (const std::string& word : words) stem += word;
  // A unit may also be run on, as in "RadiusMM".
  for (const std::string name : {"radius", "diameter", "length", "pressure", "x", "y", "z"}) {
    if (!unit.empty() || !stem.starts_with(name) || !is_unit_suffix(stem.substr(name.size()))) continue;
    unit = stem.substr(name.size());
    stem = name;
  }
  if (unit.empty()) return;
  micrometres_ = unit_ratio(unit, "um");
  mmhg_ = unit_ratio(unit, "mmHg");
}

double Heading::to_micrometres(double otherwise) const {
  if (unit.empty()) return otherwise;
  if (micrometres_) return *micrometres_;
  throw InputError(fmt::format("{} is in {}, which is not a known length. Name one such as um or mm, in UTF-8",
                               quote(stem), quote(unit)));
}

double Heading::to_mmhg() const {
  if (unit.empty()) return 1;
  if (mmhg_) return *mmhg_;
  throw InputError(fmt::format("{} is in {}, which is not a known pressure. Name one such as mmHg or kPa", quote(stem),
                               quote(unit)));
}

std::optional<double> Heading::to_radius() const {
  if (stem == "r" || stem == "radii" || stem.find("radius") != std::string::npos) return 1;
  if (stem == "d" || stem == "diam" || stem.find("diameter") != std::string::npos) return 0.5;
  return std::nullopt;
}

int find_radius(const std::vector<Heading>& headings) {
  for (const char* plain : {"radius", "diameter"}) {
    const auto found = std::ranges::find(headings, plain, &Heading::stem);
    if (found != headings.end()) return static_cast<int>(found - headings.begin());
  }
  int found = -1;
  for (int i = 0; i < std::ssize(headings); ++i) {
    if (!headings[i].to_radius()) continue;
    if (found >= 0) {
      throw InputError(fmt::format("both {} and {} could be the vessels' size. Name one 'radius' or 'diameter'",
                                   quote(headings[found].stem), quote(headings[i].stem)));
    }
    found = i;
  }
  return found;
}

void join_equal_points(MeasuredVessels& vessels) {
  std::map<std::array<double, 3>, int> first_at;
  std::vector<int> numbers(vessels.points.size());
  for (int i = 0; i < std::ssize(numbers); ++i) {
    const Double3 p = vessels.points[i];
    numbers[i] = std::isnan(p.x + p.y + p.z) ? i : first_at.try_emplace({p.x, p.y, p.z}, i).first->second;
    if (!vessels.pressures.empty() && std::isnan(vessels.pressures[numbers[i]]))
      vessels.pressures[numbers[i]] = vessels.pressures[i];
  }
  for (Segment& segment : vessels.segments) segment = {numbers[segment.from], numbers[segment.to]};
}

void mark_repeats(MeasuredVessels& vessels) {
  using Key = std::tuple<int, int, float>;
  std::vector<std::pair<Key, int>> sorted;
  sorted.reserve(vessels.segments.size());
  for (int i = 0; i < std::ssize(vessels.segments); ++i) {
    const auto [from, to] = vessels.segments[i];
    const double length = vessels.lengths.empty() || std::isnan(vessels.lengths[i]) ? 0 : vessels.lengths[i];
    sorted.emplace_back(Key(std::min(from, to), std::max(from, to), static_cast<float>(length)), i);
  }
  std::ranges::sort(sorted);
  vessels.repeats.resize(sorted.size());
  for (std::size_t k = 1; k < sorted.size(); ++k)
    vessels.repeats[sorted[k].second] = sorted[k].first == sorted[k - 1].first;
}

MeasuredVessels parse_vessels(std::string_view bytes, const Path& name, double unit) {
  try {
    if (extension_of(name) == ".vtp") return parse_vessel_vtp(bytes, unit);
    const std::vector<std::string> texts = tables_in(bytes, name);
    return parse_vessel_tables({texts.begin(), texts.end()}, unit);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name.string(), error.what()));
  }
}

std::string read_vessel_files(const Path& path, std::size_t max_bytes) {
  std::string bytes = read_file(path, max_bytes);
  const std::optional<Path> other = extension_of(path) == ".csv" ? companion_of(path) : std::nullopt;
  if (!other) return bytes;
  return pack_frames({{"given", bytes}, {"companion", read_file(*other, max_bytes)}});
}

bool holds_vessels(const Path& path) {
  try {
    const std::optional<Path> other = companion_of(path);
    return has_segment_table(as_utf8(read_start(path, 1 << 26))) ||
           (other && has_segment_table(as_utf8(read_start(*other, 1 << 16))));
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace dynascope
