// Cases of validate and bench are named for their group, as in "fluid/poiseuille".
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace dynascope {

template <class Case>
std::vector<Case> named_by_group(const std::vector<std::pair<std::string, std::vector<Case>>>& groups) {
  std::vector<Case> all;
  for (const auto& [group, cases] : groups) {
    for (const Case& one : cases) all.emplace_back(one).name.insert(0, group + "/");
  }
  return all;
}

}  // namespace dynascope
