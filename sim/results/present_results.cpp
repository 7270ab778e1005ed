#include "sim/results/present_results.h"

#include "sim/base/folder_lock.h"
#include "sim/results/probe_files.h"
#include "sim/results/results_writer.h"

namespace dynascope {

void write_present_results(const Path& folder, Run& run, ProbeSampler& sampler, const View& view, Series series,
                           const std::string& display_path, const Path& kept) {
  Scene scene = run.scene();
  scene.view = view;
  scene.view.settings.set("opens_at", Index{0});
  scene.end = {.steps = run.clock().step};
  scene.opens_at.reset();
  const FileNames names = [all = names_written_by(scene)](const std::string& name) {
    return name != kCheckpointName && all(name);
  };
  const FolderLock lock(folder, LockUse::Alone);
  refuse_folder_for_run(folder, names);
  begin_results(folder, names, "", kept);
  ResultsWriter writer(run.executor().backend(), folder, 0);
  write_own_scene(scene, folder);
  record(series, run);
  write_series(folder, *scene.type, series);
  sampler.refresh(run);
  write_probe_files(folder, sampler);
  writer.add(run);
  writer.finish();
  write_summary(folder, run,
                {run.check_health() ? "done" : "diverged", display_path, kUndefined, run.simulation().warnings(),
                 sampler.records(), run.state_hash()});
}

}  // namespace dynascope
