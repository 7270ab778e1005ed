#include "sim/scene/input.h"

#include <algorithm>

#include "sim/formats/mesh/assembly.h"

namespace dynascope {

std::shared_ptr<const Assembly> Input::assembly() const {
  const std::lock_guard lock(parsed->mutex);
  if (parsed->bytes.lock() != bytes || parsed->name != path.filename()) {
    parsed->assembly = std::make_shared<const Assembly>(parse_assembly(*bytes, path));
    parsed->bytes = bytes;
    parsed->name = path.filename();
  }
  return parsed->assembly;
}

Input input_in_memory(const std::string& name, std::string bytes) {
  const auto held = std::make_shared<const std::string>(std::move(bytes));
  const std::string hash = hash_bytes(*held);
  return {beside(std::filesystem::absolute(name), hash.substr(0, 8)), hash, held};
}

std::string input_extension(const Path& file) {
  std::error_code ignored;
  return std::filesystem::is_directory(file, ignored) ? kFramesExtension : extension_of(file);
}

const InputKind* InputRules::kind_of(const Path& file) const {
  const auto kind = std::ranges::find(kinds, input_extension(file), &InputKind::extension);
  return kind == kinds.end() ? nullptr : &*kind;
}

const InputKind* InputRules::detect(const Path& file) const {
  const InputKind* kind = kind_of(file);
  return kind != nullptr && (kind->suits == nullptr || kind->suits(file)) ? kind : nullptr;
}

}  // namespace dynascope
