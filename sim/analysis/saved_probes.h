// What probes have measured, as numbers for a checkpoint, so that a resumed run goes on as an unbroken one.
#pragma once

#include "sim/analysis/instruments.h"
#include "sim/io/checkpoint.h"

namespace dynascope {

void save_tracks(Executor& executor, const Instruments& instruments, CheckpointRecords& records);
// For a run that has just been resumed from the same checkpoint. Throws InputError if they are damaged.
void restore_tracks(Run& run, Instruments& instruments, const CheckpointRecords& records);

// For a run that keeps no tables of them. Restore these before the tracks.
void save_samples(const Instruments& instruments, CheckpointRecords& records);
void restore_samples(Instruments& instruments, const CheckpointRecords& records);

}  // namespace dynascope
