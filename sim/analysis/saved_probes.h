// What probes have measured, as numbers for a checkpoint, so that a resumed run goes on as an unbroken one.
#pragma once

#include "sim/analysis/probe_sampler.h"
#include "sim/engine/checkpoint.h"

namespace dynascope {

void save_tracks(Executor& executor, const ProbeSampler& sampler, CheckpointRecords& records);
// For a run that has just been resumed from the same checkpoint. Throws InputError if they are damaged.
void restore_tracks(Run& run, ProbeSampler& sampler, const CheckpointRecords& records);

// For a run that keeps no tables of them. Restore these before the tracks.
void save_samples(const ProbeSampler& sampler, CheckpointRecords& records);
void restore_samples(ProbeSampler& sampler, const CheckpointRecords& records);

}  // namespace dynascope
