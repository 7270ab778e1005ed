// Writes a run's outputs as a VTK time series, while the run goes on.
//
// The solver's stream only copies the outputs within its own memory. A writer thread brings them to the host on a
// second stream, through pinned memory. One state is in flight at a time, which bounds the memory.
#pragma once

#include <future>
#include <string>
#include <vector>

#include "sim/base/array.h"
#include "sim/engine/run.h"

namespace dynascope {

class ResultsWriter {
 public:
  // The solver's own is only for showing what the second saves.
  enum class Transfer : std::uint8_t { SecondStream, SolversStream };

  // Keeps what `folder`/results.pvd lists from before `first_step`.
  ResultsWriter(Backend backend, Path folder, Index first_step, Transfer transfer = Transfer::SecondStream);

  // These throw what the last write threw.
  void add(Run& run);
  void finish();
  // Writes results.pvd, as `add` does.
  void write_collection() const;

 private:
  struct Entry {
    Index step;
    double time;
    int part;
    std::string name;
    std::string file;
  };

  std::shared_ptr<ArrayPool> pool_;  // of the copies
  Path folder_;
  std::vector<Entry> entries_;
  std::future<void> in_flight_;  // last, so that it is waited for first
};

}  // namespace dynascope
