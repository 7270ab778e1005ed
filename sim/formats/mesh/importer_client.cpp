#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>

#include "kernels/core/error.h"
#include "sim/base/programs.h"
#include "sim/base/text.h"
#include "sim/formats/mesh/importer_protocol.h"
#include "sim/formats/mesh/mesh_reader.h"

namespace dynascope {
namespace {

void check_call(bool has_worked) {
  if (!has_worked) throw ResourceError("a mesh could not be imported: " + std::generic_category().message(errno));
}

// Unlike a pipe, it never blocks its writer.
class MemoryFile {
 public:
  MemoryFile() : descriptor_(memfd_create("mesh", MFD_CLOEXEC)) { check_call(descriptor_ >= 0); }
  ~MemoryFile() { close(descriptor_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  [[nodiscard]] int descriptor() const { return descriptor_; }

  void write(std::string_view bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t count = pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(done));
      check_call(count > 0);
      done += count;
    }
  }

  [[nodiscard]] std::string contents() const {
    std::string bytes(lseek(descriptor_, 0, SEEK_END), '\0');
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t count = pread(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(done));
      check_call(count > 0);
      done += count;
    }
    return bytes;
  }

 private:
  int descriptor_;
};

InputError importer_missing(const std::string& extension, const std::string& why) {
  return InputError(
      fmt::format("{} files are read by dynascope-import, which could not start ({}). Install it beside this program, "
                  "with Assimp and Open CASCADE, or convert the file to STL",
                  extension, why));
}

// Returns its status, as waitpid has it.
int run_importer(std::string extension, const MemoryFile& input, const MemoryFile& output, const MemoryFile& log) {
  std::string program = own_program("dynascope-import");
  const std::array<char*, 3> arguments = {program.data(), extension.data(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, log.descriptor(), STDERR_FILENO);
  pid_t process = 0;
  const int error = posix_spawn(&process, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw importer_missing(extension, program + ": " + std::generic_category().message(error));
  int status = 0;
  while (waitpid(process, &status, 0) < 0) check_call(errno == EINTR);
  return status;
}

GroupedMesh decode_import(std::string_view rest) {
  const auto take = [&]<class T>(T* values, std::size_t count) {
    if (count > rest.size() / sizeof(T)) throw ResourceError("dynascope-import's answer is cut short");
    rest.copy(reinterpret_cast<char*>(values), count * sizeof(T));
    rest.remove_prefix(count * sizeof(T));
  };
  ImportHeader header{};
  take(&header, 1);
  GroupedMesh read;
  if (header.metres > 0) read.metres = header.metres;
  read.mesh.vertices.resize(header.vertices);
  read.mesh.triangles.resize(header.triangles);
  take(read.mesh.vertices.data(), header.vertices);
  take(read.mesh.triangles.data(), header.triangles);
  for (std::uint64_t i = 0; i < header.groups; ++i) {
    ImportGroup group{};
    take(&group, 1);
    std::string name(group.name_bytes, '\0');
    take(name.data(), name.size());
    read.groups.push_back({std::move(name), group.first_triangle});
  }
  return read;
}

}  // namespace

GroupedMesh import_mesh(std::string_view bytes, const std::string& extension) {
  constexpr int kLibraryMissing = 127;  // the loader's exit status
  constexpr std::size_t kLongestReason = 400;
  const MemoryFile input;
  const MemoryFile output;
  const MemoryFile log;
  input.write(bytes);
  const int status = run_importer(extension, input, output, log);
  const int code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  if (code == 0) return decode_import(output.contents());
  if (code == kImportRefused) throw InputError(std::string(shortened(plain_text(output.contents()), kLongestReason)));
  if (code == kLibraryMissing) throw importer_missing(extension, plain_text(log.contents()));
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU)
    throw InputError(fmt::format("reading it took over the limit of {} s. Simplify it", kImportSeconds));
  throw InputError("its reader stopped on it. The file is probably damaged");
}

}  // namespace dynascope
