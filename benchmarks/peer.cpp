#include "benchmarks/peer.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "sim/base/programs.h"
#include "sim/base/text.h"

namespace dynascope {

Path find_peer(const std::string& name) {
  Path beside = own_program(name);
  if (std::error_code ignored; std::filesystem::exists(beside, ignored)) return beside;
  const char* given = std::getenv("DYNASCOPE_PEERS");
  return (given != nullptr ? Path(given) : beside.parent_path().parent_path() / "tests" / "peers") / name;
}

std::string output_of(std::vector<std::string> words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t process = 0;
  const int error = posix_spawnp(&process, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string output;
  std::array<char, 4096> piece{};
  for (ssize_t count = 0; (count = read(ends[0], piece.data(), piece.size())) > 0;) output.append(piece.data(), count);
  close(ends[0]);
  int status = 1;
  if (error == 0) waitpid(process, &status, 0);
  return status == 0 ? output : "";
}

bool has_peer(const std::string& name) { return std::filesystem::exists(find_peer(name)); }

std::optional<double> run_peer(const std::string& name, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), find_peer(name));
  const std::string output(trimmed(output_of(arguments)));
  const std::optional<double> number = parse_number(std::string_view(output).substr(output.rfind('\n') + 1));
  if (!number) fmt::print(stderr, "The peer {} is skipped: it is not there, or cannot run.\n", arguments[0]);
  return number;
}

}  // namespace dynascope
