// The memory that a container or a batch job allows this process.
#pragma once

#include <cstddef>
#include <string>

namespace dynascope {

// The least that is left under the limits of the process's own control group and its ancestors, of version 1 or 2.
// `root` is put before every path that is read.
std::size_t memory_left_in_cgroup(const std::string& root = "");

}  // namespace dynascope
