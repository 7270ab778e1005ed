// NRRD and MetaImage: lines of keys and values, and then the voxels, here or in another file.
#include <fmt/format.h>
#include <zlib.h>

#include <map>
#include <memory>

#include "kernels/core/error.h"
#include "sim/io/text.h"
#include "sim/io/volume_reader.h"

namespace dynascope {
namespace {

constexpr std::size_t kLongestHeader = 1 << 20;

class Header {
 public:
  // A NRRD header ends with an empty line, and a MetaImage one with the key that says where its voxels are.
  Header(std::string_view bytes, bool is_nrrd) : rest_(bytes) {
    if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
    if (is_nrrd && lower_case(rest_.substr(0, 4)) != "nrrd") throw InputError("it does not begin with NRRD");
    while (!rest_.empty() && !has("elementdatafile")) {
      if (bytes.size() - rest_.size() > kLongestHeader) throw InputError("its header has no end in the first megabyte");
      const std::size_t end = std::min(rest_.find('\n'), rest_.size() - 1) + 1;
      const std::string_view line = trimmed(rest_.substr(0, end));
      rest_.remove_prefix(end);
      // Before the sizes it is only a blank line.
      if (line.empty() && is_nrrd && has("sizes") && has("type") && has("encoding")) break;
      const std::size_t mark = line.find(is_nrrd ? ':' : '=');
      if (line.starts_with('#') || mark == std::string_view::npos) continue;
      std::string key = lower_case(trimmed(line.substr(0, mark)));
      std::erase(key, ' ');
      values_[key] = trimmed(line.substr(mark + 1));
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
  std::string_view rest_;
  std::map<std::string, std::string> values_;
};

void take_size(Volume& volume, const Header& header, const std::string& sizes_key, const std::string& count_key) {
  const std::string listed = header.required(sizes_key);
  std::vector<double> sizes = header.numbers(lower_case(sizes_key));
  const auto count = static_cast<double>(sizes.size());
  if (header.number(count_key, count) != count)
    throw InputError(fmt::format("it has {} dimensions, but its sizes are {}", header.text(count_key), quote(listed)));
  if (sizes.size() != 2 && sizes.size() != 3) {
    throw InputError(
        fmt::format("it has {} dimensions, and a scan has 3, or 2 for a slice, with one number a voxel", count));
  }
  sizes.resize(3, 1);
  volume.cells = checked_volume_size({sizes[0], sizes[1], sizes[2]}, volume.type.bytes);
}

// Null unless there is a number for each axis.
std::optional<Double3> spacing_of(const std::vector<double>& steps, double unit) {
  if (steps.size() < 2 || std::ranges::any_of(steps, [](double step) { return std::isnan(step); })) return std::nullopt;
  return Double3{steps[0], steps[1], steps.size() > 2 ? steps[2] : steps[0]} * unit;
}

// Gzip or zlib. It stops a byte past `wanted`.
std::string inflated(std::string_view packed, std::size_t wanted) {
  constexpr std::size_t kPiece = 1 << 24;
  constexpr int kEitherHeader = 32;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + kEitherHeader) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
  stream.avail_in = static_cast<uInt>(packed.size());
  std::string bytes;
  for (int status = Z_OK; status != Z_STREAM_END && bytes.size() <= wanted;) {
    const std::size_t before = bytes.size();
    bytes.resize(std::min(before + kPiece, wanted + 1));
    stream.next_out = reinterpret_cast<Bytef*>(&bytes[before]);
    stream.avail_out = static_cast<uInt>(bytes.size() - before);
    status = inflate(&stream, Z_NO_FLUSH);
    bytes.erase(bytes.size() - stream.avail_out);
    if (status != Z_OK && status != Z_STREAM_END) throw InputError("its compressed voxels are cut short or damaged");
  }
  return bytes;
}

std::string from_text(std::string_view text, Volume& volume) {
  volume.type = scalar<double>();
  std::string bytes;
  for (LineReader lines(text); lines.next_line();) {
    for (std::string_view word = lines.word(); !word.empty(); word = lines.word()) {
      const std::optional<double> value = parse_number(word);
      if (!value) throw InputError(fmt::format("among its voxels is {}, which is not a number", quote(word)));
      bytes += bytes_of(*value);
    }
  }
  return bytes;
}

// A `skip` of -1 means that the voxels end where the data do.
void take_voxels(Volume& volume, std::string_view data, const std::string& encoding, double skip, bool is_big_endian) {
  std::string decoded;
  if (encoding == "text") data = decoded = from_text(data, volume);
  const std::size_t wanted = cell_count(volume.cells) * volume.type.bytes;
  if (!(skip >= -1 && skip <= kMostVolumeBytes)) throw InputError(fmt::format("it cannot skip {} bytes", skip));
  if (encoding == "zlib") data = decoded = inflated(data, wanted + static_cast<std::size_t>(std::max(skip, 0.0)));
  data.remove_prefix(skip < 0 ? data.size() - std::min(wanted, data.size())
                              : std::min(static_cast<std::size_t>(skip), data.size()));
  // An editor may have ended the file with a line break.
  if (encoding == "raw" && data.size() > wanted && (data.substr(wanted) == "\n" || data.substr(wanted) == "\r\n"))
    data = data.substr(0, wanted);
  if (data.size() != wanted) {
    const bool is_long = data.size() > wanted;
    throw InputError(fmt::format(
        "{} x {} x {} voxels of {} bits take {} bytes, but it has {}. Its sizes or its type are wrong{}",
        volume.cells.x, volume.cells.y, volume.cells.z, 8 * volume.type.bytes, wanted,
        is_long && encoding == "zlib" ? "more" : std::to_string(data.size()), is_long ? "" : ", or it is cut short"));
  }
  volume.bytes = data;
  for (std::size_t at = 0; is_big_endian && encoding != "text" && at < wanted; at += volume.type.bytes)
    std::reverse(&volume.bytes[at], &volume.bytes[at] + volume.type.bytes);
}

std::optional<Double3> nrrd_spacing(const Header& header) {
  std::string units = header.text(header.has("spaceunits") ? "spaceunits" : "units");
  std::ranges::replace(units, '"', ' ');
  LineReader words(units);
  words.next_line();
  const double unit = metres_per(words.word()).value_or(1);
  if (!header.has("spacedirections")) return spacing_of(header.numbers("spacings"), unit);
  const std::vector<double> parts = header.numbers("spacedirections");
  const auto axes = static_cast<std::size_t>(std::ranges::count(header.text("spacedirections"), '('));
  std::vector<double> steps(axes);
  for (std::size_t i = 0; axes > 0 && i < parts.size(); ++i) {
    double& step = steps[i * axes / parts.size()];
    step = std::hypot(step, parts[i]);
  }
  return spacing_of(steps, unit);
}

std::string file_named_in(const Header& header, bool is_nrrd) {
  const std::string file = header.text(is_nrrd ? "datafile" : "elementdatafile");
  if (lower_case(file) == "list" || lower_case(file).starts_with("list ") || file.find('%') != std::string::npos)
    throw InputError("its voxels are spread over several files, which is not supported. Save them as one");
  return !is_nrrd && lower_case(file) == "local" ? "" : file;
}

std::string_view data_of(const Header& header, bool is_nrrd, std::optional<std::string_view> detached) {
  if (detached) return *detached;
  if (const std::string file = file_named_in(header, is_nrrd); !file.empty())
    throw InputError(fmt::format("its voxels are in {}, which is missing", quote(file)));
  return header.rest();
}

}  // namespace

std::string detached_file(std::string_view header, const Path& name) {
  const std::string extension = extension_of(name);
  const bool is_nrrd = extension == ".nrrd" || extension == ".nhdr";
  if (!is_nrrd && extension != ".mhd" && extension != ".mha") return "";
  try {
    return file_named_in(Header(header, is_nrrd), is_nrrd);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name.string(), error.what()));
  }
}

Volume parse_nrrd(std::string_view bytes, std::optional<std::string_view> detached) {
  static const std::map<std::string, std::string> encodings = {{"raw", "raw"},    {"gzip", "zlib"}, {"gz", "zlib"},
                                                               {"ascii", "text"}, {"text", "text"}, {"txt", "text"}};
  const Header header(bytes, true);
  Volume volume{.type = voxel_type(header.required("type"))};
  take_size(volume, header, "sizes", "dimension");
  volume.spacing = nrrd_spacing(header);
  const auto encoding = encodings.find(lower_case(header.required("encoding")));
  if (encoding == encodings.end())
    throw InputError(
        fmt::format("its encoding {} is not supported. Use raw, gzip or text", quote(header.text("encoding"))));
  std::string_view data = data_of(header, true, detached);
  for (int line = 0; line < header.number("lineskip", 0) && !data.empty(); ++line)
    data.remove_prefix(std::min(data.find('\n'), data.size() - 1) + 1);
  take_voxels(volume, data, encoding->second, header.number("byteskip", 0), header.word("endian") == "big");
  return volume;
}

Volume parse_metaimage(std::string_view bytes, std::optional<std::string_view> detached) {
  const Header header(bytes, false);
  Volume volume{.type = voxel_type(header.required("ElementType"))};
  take_size(volume, header, "DimSize", "ndims");
  if (const double channels = header.number("elementnumberofchannels", 1); channels != 1)
    throw InputError(fmt::format("it has {} channels, and a scan has one number a voxel", channels));
  if (!header.has("elementdatafile")) throw InputError("its header has no 'ElementDataFile'");
  volume.spacing = spacing_of(header.numbers(header.has("elementspacing") ? "elementspacing" : "elementsize"),
                              metres_per(header.text("distanceunits")).value_or(1));
  const char* encoding = header.word("compresseddata") == "true" ? "zlib"
                         : header.word("binarydata") == "false"  ? "text"
                                                                 : "raw";
  take_voxels(volume, data_of(header, false, detached), encoding, header.number("headersize", 0),
              header.word("elementbyteordermsb") == "true" || header.word("binarydatabyteordermsb") == "true");
  return volume;
}

}  // namespace dynascope
