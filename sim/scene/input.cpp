#include "sim/scene/input.h"

#include <algorithm>

namespace dynascope {

const InputKind* InputRules::kind_of(const Path& file) const {
  std::error_code ignored;
  const std::string extension = std::filesystem::is_directory(file, ignored) ? kFramesExtension : extension_of(file);
  const auto kind = std::ranges::find(kinds, extension, &InputKind::extension);
  return kind == kinds.end() ? nullptr : &*kind;
}

const InputKind* InputRules::detect(const Path& file) const {
  const InputKind* kind = kind_of(file);
  return kind != nullptr && (kind->suits == nullptr || kind->suits(file)) ? kind : nullptr;
}

}  // namespace dynascope
