// The commands of the command line. Each returns the program's exit status, or throws.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/core/backend.h"
#include "kernels/core/portable.h"

namespace dynascope {

enum ExitStatus : std::uint8_t { Success = 0, ValidationFailed = 1, BadInput = 2, RunFailed = 3 };

struct RunOptions {
  std::string source;
  std::string out;  // empty for a default folder
  bool force = false;
  std::vector<std::string> settings;
  std::string input;
  std::optional<Index> seed;
  std::optional<Index> steps;
  std::optional<std::string> until;  // it may have a unit
  Index every = 0;
  bool checkpoint = false;
  std::optional<double> checkpoint_every;
  Index frames = 0;
  std::string size;
  std::string video;
  std::vector<std::string> exports;
  std::string picture;
  std::string report;
  std::string isosurface;
  std::string branch;
  std::vector<std::string> plots;
  std::vector<std::string> references;

  [[nodiscard]] bool films() const { return frames > 0 || !video.empty(); }
  [[nodiscard]] bool takes_still() const { return !picture.empty() || !report.empty(); }
  [[nodiscard]] bool names_files() const {
    return !video.empty() || takes_still() || !isosurface.empty() || !exports.empty();
  }
};

struct SweepOptions {
  std::vector<std::string> vary;
  Index samples = 0;
  Index seeds = 1;
  std::vector<std::string> targets;
  Index population = 0;
  Index generations = 30;
  std::string shard = "0/1";
  int jobs = 0;
  bool thumbnails = false;
  bool studies_grid = false;  // as `converge`, which chooses what varies
};

class OutputFolder;
class Executor;
class RunSetup;

int run_in_folder(const RunOptions& options, const RunSetup& setup, const OutputFolder& destination,
                  Executor& executor);
int sweep_command(RunOptions run, const SweepOptions& options, const std::string& backend);
int run_command(const RunOptions& given, const std::string& backend);
int list_command(bool json);
int describe_command(const std::string& source, bool json);
int reference_command();
int info_command(const std::string& backend, bool json);
int validate_command(const std::vector<std::string>& names, const std::string& backend, bool full, int jobs, bool json);
int bench_command(const std::vector<std::string>& names, const std::string& backend, bool json);

// Takes "auto", "cuda" or "cpu". It says on stderr why "auto" fell back to the CPU.
Backend choose_backend(const std::string& wanted);

}  // namespace dynascope
