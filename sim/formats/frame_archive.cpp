#include "sim/formats/frame_archive.h"

#include <fmt/format.h>

#include <map>

#include "kernels/core/error.h"
#include "sim/base/binary.h"
#include "sim/base/text.h"
#include "sim/formats/points/feature_reader.h"
#include "sim/formats/volume/volume_reader.h"

namespace dynascope {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSignature = "Dynascope frames 1\n";

void append(std::string& archive, std::string_view part) {
  archive.append(bytes_of(std::uint64_t{part.size()})).append(part);
}

// Each run of digits is padded, so that they compare as numbers.
std::string sort_key(const Path& file) {
  constexpr std::size_t kDigits = 24;
  const std::string name = lower_case(file.filename().string());
  std::string key;
  for (std::size_t i = 0; i < name.size();) {
    const std::size_t digits = std::min(name.find_first_not_of("0123456789", i), name.size()) - i;
    if (digits > 0) key.append(kDigits - std::min(digits, kDigits), '0');
    key += name.substr(i, std::max<std::size_t>(digits, 1));
    i += std::max<std::size_t>(digits, 1);
  }
  return key + '\0' + file.filename().string();
}

std::vector<Path> clouds_in(const Path& folder) {
  std::map<std::string, std::vector<Path>> by_format;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string extension = extension_of(entry->path());
    const bool is_known = std::ranges::count(feature_extensions(), extension) > 0 || extension.starts_with(".tif");
    if (is_known && !entry->path().filename().string().starts_with('.')) by_format[extension].push_back(entry->path());
  }
  if (error) throw InputError(fmt::format("{}: {}", folder.string(), error.message()));
  const auto size = [](const auto& format) { return format.second.size(); };
  const auto commonest = std::ranges::max_element(by_format, {}, size);
  if (commonest == by_format.end() || size(*commonest) < 2) {
    throw InputError(fmt::format(
        "{}: a folder is read as a sequence, and needs two or more clouds in one format of {}, or TIFF slices",
        folder.string(), fmt::join(feature_extensions(), ", ")));
  }
  if (std::ranges::count(by_format, size(*commonest), size) > 1) {
    throw InputError(
        fmt::format("{}: it has {} files in each of several formats. Keep the frames in a folder of their own",
                    folder.string(), size(*commonest)));
  }
  std::ranges::sort(commonest->second, {}, sort_key);
  return commonest->second;
}

}  // namespace

std::string pack_frames(const std::vector<ArchivedFile>& files) {
  std::string archive(kSignature);
  for (const ArchivedFile& file : files) {
    append(archive, file.name);
    append(archive, file.bytes);
  }
  return archive;
}

bool holds_frames(std::string_view bytes) { return bytes.starts_with(kSignature); }

std::vector<ArchivedFile> unpack_frames(std::string_view bytes, const Path& name) {
  bytes.remove_prefix(kSignature.size());
  const auto take = [&] {
    constexpr std::size_t kHead = sizeof(std::uint64_t);
    if (bytes.size() < kHead || value_at<std::uint64_t>(bytes, 0) > bytes.size() - kHead)
      throw InputError(name.string() + ": the file is cut short or damaged");
    const std::string_view part = bytes.substr(kHead, value_at<std::uint64_t>(bytes, 0));
    bytes.remove_prefix(kHead + part.size());
    return part;
  };
  std::vector<ArchivedFile> files;
  do {
    files.push_back({std::string(take()), take()});
  } while (!bytes.empty());
  return files;
}

std::string read_input_file(const Path& path, std::size_t max_bytes) {
  std::error_code ignored;
  if (!fs::is_directory(path, ignored)) {
    std::string bytes = read_file(path, max_bytes);
    const std::string data = detached_file(bytes, path);
    if (data.empty()) return bytes;
    return pack_frames({{"header", bytes}, {"voxels", read_file(path.parent_path() / data, max_bytes)}});
  }
  const std::vector<Path> files = clouds_in(path);
  double total = 0;
  for (const Path& file : files) {
    if (fs::is_regular_file(file, ignored)) total += static_cast<double>(fs::file_size(file, ignored));
  }
  if (total > static_cast<double>(max_bytes)) {
    throw InputError(fmt::format("{}: its files have {}, over the limit of {}", path.string(), format_bytes(total),
                                 format_bytes(static_cast<double>(max_bytes))));
  }
  std::string archive(kSignature);
  for (const Path& file : files) {
    append(archive, file.filename().string());
    append(archive, read_file(file, max_bytes));
  }
  return archive;
}

}  // namespace dynascope
