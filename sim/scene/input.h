// A scene's input file, and how a simulation recognises and reads its own.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "sim/base/files.h"
#include "sim/formats/frame_archive.h"

namespace dynascope {

struct Assembly;
struct Scene;

// The scene's main file.
struct Input {
  Path path;  // absolute
  std::string hash;
  std::shared_ptr<const std::string> bytes;
  // Its copies share this, so that a dialog, a run and its restarts parse a mesh only once.
  struct Parsed {
    std::mutex mutex;
    std::weak_ptr<const std::string> bytes;
    Path name;
    std::shared_ptr<const Assembly> assembly;
  };
  std::shared_ptr<Parsed> parsed = std::make_shared<Parsed>();

  // Of a mesh's file. Throws InputError.
  [[nodiscard]] std::shared_ptr<const Assembly> assembly() const;
  bool operator==(const Input& other) const { return path == other.path && hash == other.hash; }
};

// One that is on no disk. Its name gains the start of its hash, and saving its scene writes it.
Input input_in_memory(const std::string& name, std::string bytes);

// In lower case. A folder counts as an archive of frames.
std::string input_extension(const Path& file);

// A kind of file that a simulation takes, and the preset that opens when one is given alone.
struct InputKind {
  std::string extension;
  std::string preset;
  // Null, or for an extension that another simulation has too: whether the file is meant for this one.
  bool (*suits)(const Path&) = nullptr;
  std::string (*read)(const Path&, std::size_t max_bytes) = read_input_file;
};

struct InputRules {
  std::vector<InputKind> kinds;
  // The parameters that say how an input is read, and so belong to one file.
  std::vector<std::string> reading_keys;
  // The parameter that has no effect while there is an input.
  std::string replaced_key;
  // Where an input brings its own parameters and view: puts them into the scene.
  void (*adopt)(Scene&) = nullptr;

  // By input_extension; null if there is none.
  [[nodiscard]] const InputKind* kind_of(const Path& file) const;
  // The same, for a file that is given with no simulation named.
  [[nodiscard]] const InputKind* detect(const Path& file) const;
};

}  // namespace dynascope
