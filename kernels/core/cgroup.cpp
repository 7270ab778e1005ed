#include "kernels/core/cgroup.h"

#include <algorithm>
#include <fstream>
#include <limits>
#include <sstream>

namespace dynascope {
namespace {

constexpr std::size_t kNoLimit = std::numeric_limits<std::size_t>::max();

bool lists_memory(const std::string& names) { return ("," + names + ",").find(",memory,") != std::string::npos; }

// Lines are "ID:CONTROLLERS:PATH", and version 2 names no controllers. The root is "".
std::string own_group(const std::string& root, bool is_v2) {
  std::ifstream lines(root + "/proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    if (is_v2 ? controllers.empty() : lists_memory(controllers)) return path == "/" ? "" : path;
  }
  return "";
}

std::size_t left_in(const std::string& folder, bool is_v2) {
  std::size_t limit = 0;
  if (!(std::ifstream(folder + (is_v2 ? "/memory.max" : "/memory.limit_in_bytes")) >> limit)) return kNoLimit;
  std::size_t used = 0;
  std::ifstream(folder + (is_v2 ? "/memory.current" : "/memory.usage_in_bytes")) >> used;
  // Cached files give way when their memory is wanted.
  const std::string prefix = is_v2 ? "" : "total_";
  std::ifstream statistics(folder + "/memory.stat");
  std::string name;
  for (std::size_t bytes = 0; statistics >> name >> bytes;) {
    if (name == prefix + "active_file" || name == prefix + "inactive_file") used -= std::min(used, bytes);
  }
  return limit - std::min(limit, used);
}

}  // namespace

std::size_t memory_left_in_cgroup(const std::string& root) {
  std::size_t left = kNoLimit;
  std::ifstream mounts(root + "/proc/self/mountinfo");
  // "ID PARENT DEVICE TOP FOLDER ... - TYPE SOURCE OPTIONS" (proc(5)), where TOP is the group that FOLDER shows.
  for (std::string line; std::getline(mounts, line);) {
    const std::size_t dash = line.find(" - cgroup");
    if (dash == std::string::npos) continue;
    std::string skipped;
    std::string top;
    std::string folder;
    std::string type;
    std::string options;
    std::istringstream(line) >> skipped >> skipped >> skipped >> top >> folder;
    std::istringstream(line.substr(dash + 3)) >> type >> skipped >> options;
    const bool is_v2 = type == "cgroup2";
    if (!is_v2 && !lists_memory(options)) continue;
    std::string group = own_group(root, is_v2);
    if (top != "/") group = (group + "/").starts_with(top + "/") ? group.substr(top.size()) : "";
    folder.insert(0, root);
    for (;; group.resize(group.rfind('/'))) {
      left = std::min(left, left_in(folder + group, is_v2));
      if (group.find('/') == std::string::npos) break;
    }
  }
  return left;
}

}  // namespace dynascope
