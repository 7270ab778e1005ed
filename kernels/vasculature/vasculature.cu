#include "kernels/core/work_list.cuh"
#include "kernels/vasculature/blood_kernels.h"
#include "kernels/vasculature/exchange_kernels.h"
#include "kernels/vasculature/output_kernels.h"
#include "kernels/vasculature/remodelling_kernels.h"
#include "kernels/vasculature/sprouting_kernels.h"
#include "kernels/vasculature/statistics_kernels.h"
#include "kernels/vasculature/tumour_kernels.h"

namespace dynascope {

using namespace vasculature;

CUDA_FOR_EACH(CopyOutTubes);
CUDA_FOR_EACH(CopyOutNodes);
CUDA_FOR_EACH(FindPressureRanges);

CUDA_FOR_EACH(FindResistances);
CUDA_FOR_EACH(InitialisePressures);
CUDA_FOR_EACH(StorePressures);
CUDA_FOR_EACH(StoreFlows);
CUDA_PERSISTENT_LOOP(graph::VisitJunctions<RedCellTransport>, graph::VisitChains<RedCellTransport>);
CUDA_REDUCE(RelaxHaematocrits);

CUDA_FOR_EACH(FindWallConductances);
CUDA_FOR_EACH(SampleTissueLevels);
CUDA_PERSISTENT_LOOP(graph::VisitJunctions<SoluteTransport>, graph::VisitChains<SoluteTransport>);
CUDA_FOR_EACH(AddWallSources);
CUDA_REDUCE(SumAtOpenEnds);

CUDA_FOR_EACH(AssembleOxygen);
CUDA_FOR_EACH(AssembleDrug);
CUDA_FOR_EACH_CELL(AssembleGrowthFactor);

CUDA_FOR_EACH_CELL(SeedTumour);
CUDA_FOR_EACH(AssemblePressure);
CUDA_FOR_EACH(ApplyTurnover);
CUDA_REDUCE_CELLS(FindMaxDisplacement);
CUDA_FOR_EACH_CELL(FindSharpeningFlux);
CUDA_FOR_EACH_CELL(AdvectTumour);

CUDA_FOR_EACH(FillCellList);
CUDA_FOR_EACH(ChooseMoves);
CUDA_COLLECT(EmitMovers);
CUDA_FOR_EACH(AddTubes);
CUDA_FOR_EACH(ClearOldTips);

CUDA_FOR_EACH(RemodelTubes);
CUDA_COLLECT(EmitKeptTubes);
CUDA_COLLECT(EmitUsedNodes);
CUDA_FOR_EACH(MoveNodes);
CUDA_FOR_EACH(RenumberEnds);

CUDA_REDUCE(MeasureNetwork);
CUDA_REDUCE(MeasureTissue);
CUDA_FOR_EACH(MarkCentreLines);
CUDA_FOR_EACH_CELL(PrefixSumAlong);
CUDA_REDUCE_CELLS(CountInBoxes);
CUDA_FOR_EACH_CELL(DistanceTransformPass);
CUDA_FOR_EACH(WriteDistances);
CUDA_FOR_EACH(WriteTubeAttributes);
CUDA_FOR_EACH(SampleAtNodes);

}  // namespace dynascope
