// MetaImage: lines of keys and values, and then the voxels, here or in another file.
#include <fmt/format.h>

#include <map>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/volume/volume_formats.h"

namespace dynascope {
namespace {

class Header {
 public:
  // It ends with the key that says where its voxels are.
  explicit Header(std::string_view bytes) : rest_(as_utf8(bytes, storage_)) {
    for (const std::size_t size = rest_.size(); !rest_.empty() && !has("elementdatafile");) {
      const std::string_view line = take_header_line(rest_, size);
      const std::size_t mark = line.find('=');
      if (line.starts_with('#') || mark == std::string_view::npos) continue;
      values_[lower_case(trimmed(line.substr(0, mark)))] = trimmed(line.substr(mark + 1));
    }
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool has(const std::string& key) const { return values_.contains(key); }
  [[nodiscard]] std::string text(const std::string& key) const { return has(key) ? values_.at(key) : ""; }
  [[nodiscard]] std::string word(const std::string& key) const { return lower_case(text(key)); }
  // `name` is as the format spells it.
  [[nodiscard]] std::string required(const std::string& name) const {
    if (!has(lower_case(name))) throw InputError(fmt::format("its header has no '{}'", name));
    return text(lower_case(name));
  }

  // Brackets and commas count as blanks.
  [[nodiscard]] std::vector<double> numbers(const std::string& key) const {
    std::string list = text(key);
    std::ranges::replace_if(list, [](char c) { return c == '(' || c == ')' || c == ','; }, ' ');
    std::vector<double> found;
    LineReader words(list);
    words.next_line();
    for (std::string_view word = words.word(); !word.empty(); word = words.word()) {
      const std::optional<double> number = parse_number(word);
      if (!number) throw InputError(fmt::format("its '{}' has {}, which is not a number", key, quote(word)));
      found.push_back(*number);
    }
    return found;
  }
  [[nodiscard]] double number(const std::string& key, double otherwise) const {
    return numbers(key).empty() ? otherwise : numbers(key)[0];
  }

 private:
  std::string storage_;
  std::string_view rest_;
  std::map<std::string, std::string> values_;
};

std::vector<StoredAxis> axes_of(const Header& header) {
  const std::string listed = header.required("DimSize");
  const std::vector<double> sizes = header.numbers("dimsize");
  const std::size_t count = sizes.size();
  if (header.number("ndims", static_cast<double>(count)) != static_cast<double>(count))
    throw InputError(fmt::format("it has {} dimensions, but its sizes are {}", header.text("ndims"), quote(listed)));
  const std::vector<double> steps = header.numbers(header.has("elementspacing") ? "elementspacing" : "elementsize");
  // Each row is the direction of one axis.
  std::vector<double> matrix;
  for (const char* key : {"orientation", "rotation", "transformmatrix"}) {
    if (header.has(key)) matrix = header.numbers(key);
  }
  if (!matrix.empty() && matrix.size() != count * count)
    throw InputError(fmt::format("its TransformMatrix has {} numbers, not {}", matrix.size(), count * count));
  const std::string unit = header.text("distanceunits");

  std::vector<StoredAxis> axes = {{header.number("elementnumberofchannels", 1), StoredAxis::Kind::Channel}};
  for (std::size_t i = 0; i < count; ++i) {
    StoredAxis axis{sizes[i], i == 3 ? StoredAxis::Kind::Frame : StoredAxis::Kind::Space};
    if (i < steps.size()) axis.step = {steps[i], unit.empty() || unit == "?" ? "mm" : unit};
    for (int k = 0; !matrix.empty() && k < std::min<int>(static_cast<int>(count), 3); ++k)
      axis.direction[k] = matrix[i * count + k];
    axes.push_back(axis);
  }
  return axes;
}

}  // namespace

std::string metaimage_data_file(std::string_view bytes) {
  const std::string file = Header(bytes).text("elementdatafile");
  return lower_case(file) == "local" ? "" : file;
}

StoredVolume parse_metaimage(std::string_view bytes, std::optional<std::string_view> detached) {
  const Header header(bytes);
  StoredVolume volume{voxel_type(header.required("ElementType")), axes_of(header)};
  if (!header.has("elementdatafile")) throw InputError("its header has no 'ElementDataFile'");
  const VoxelEncoding encoding = header.word("compresseddata") == "true" ? VoxelEncoding::Zlib
                                 : header.word("binarydata") == "false"  ? VoxelEncoding::Text
                                                                         : VoxelEncoding::Raw;
  decode_voxels(volume, detached.value_or(header.rest()), encoding, header.number("headersize", 0),
                header.word("elementbyteordermsb") == "true" || header.word("binarydatabyteordermsb") == "true");
  return volume;
}

}  // namespace dynascope
