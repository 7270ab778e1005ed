// A sweep's folder (see docs/sweeps.md).
//
// Each process appends its finished cases to a journal of its own, so a kill loses only those under way, and no two
// processes write one file. Everything else is made from the journals.
#pragma once

#include "sim/sweep/outcome.h"

namespace dynascope::sweep {

struct Shard {
  Index index = 0;
  Index count = 1;
};

// "I/N". I and I + N are the same, so both 0 to N - 1 and 1 to N cover a sweep. Throws InputError.
Shard parse_shard(const std::string& text);

struct Preparation {
  bool may_replace = false;        // other results
  bool afresh = false;             // even if they are of the same plan
  std::vector<std::string> plots;  // their formats
};

bool holds_plan(const Path& folder, const Plan& plan);
bool holds_other_results(const Path& folder, const Plan& plan);
// Both throw FolderTaken if it holds what may not be replaced. The first changes nothing.
void check_folder(const Path& folder, const Plan& plan, const Preparation& wanted);
void prepare_folder(const Path& folder, const Plan& plan, const Preparation& wanted);
// Throws InputError if the folder holds no sweep.
Plan read_plan(const Path& folder);
Outcomes read_outcomes(const Path& folder, const Plan& plan);
// A case's picture is this with ".png".
Path case_folder(const Path& folder, Index number);

std::string plot_name(const Quantity& measure, const std::string& format, bool is_map);
// A copy of a target's curve.
Path target_file(const Path& folder, const Target& target);

class Journal {
 public:
  // Throws InputError if another process has this shard.
  Journal(const Path& folder, Shard shard);
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  void add(const Outcome& outcome);

 private:
  void append(const std::string& text);

  Path path_;
  int file_;
};

// sweep.csv, with a row for every case.
std::string format_table(const Plan& plan, Outcomes outcomes);

}  // namespace dynascope::sweep
