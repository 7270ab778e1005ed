#include "kernels/core/work_list.cuh"
#include "kernels/vasculature/blood_kernels.h"
#include "kernels/vasculature/exchange_kernels.h"
#include "kernels/vasculature/portrait.h"
#include "kernels/vasculature/sprouting_kernels.h"
#include "kernels/vasculature/survey_kernels.h"
#include "kernels/vasculature/tumour_kernels.h"
#include "kernels/vasculature/upkeep_kernels.h"

namespace dynascope {

using namespace vasculature;

CUDA_FOR_EACH(CopyOutTubes);
CUDA_FOR_EACH(CopyOutNodes);
CUDA_FOR_EACH(WidenSpans);

CUDA_FOR_EACH(FindResistances);
CUDA_FOR_EACH(GuessPressures);
CUDA_FOR_EACH(KeepPressures);
CUDA_FOR_EACH(KeepFlows);
CUDA_PERSISTENT_LOOP(graph::AtKnots<RedCells>, graph::AlongChains<RedCells>);
CUDA_REDUCE(FollowHaematocrits);

CUDA_FOR_EACH(MeasureWalls);
CUDA_FOR_EACH(ReadOutside);
CUDA_PERSISTENT_LOOP(graph::AtKnots<Carried>, graph::AlongChains<Carried>);
CUDA_FOR_EACH(Deposit);
CUDA_REDUCE(SumAtOpenEnds);

CUDA_FOR_EACH(WriteOxygen);
CUDA_FOR_EACH(WriteDrug);
CUDA_FOR_EACH_CELL(WriteGrowthFactor);

CUDA_FOR_EACH_CELL(SeedTumour);
CUDA_FOR_EACH(WritePush);
CUDA_FOR_EACH(LiveAndDie);
CUDA_REDUCE_CELLS(FindLongestMove);
CUDA_FOR_EACH_CELL(FindCohesion);
CUDA_FOR_EACH_CELL(MoveTumour);

CUDA_FOR_EACH(FillBins);
CUDA_FOR_EACH(ChooseMoves);
CUDA_COLLECT(EmitMovers);
CUDA_FOR_EACH(LayTubes);
CUDA_FOR_EACH(RetireTips);

CUDA_FOR_EACH(AgeTubes);
CUDA_COLLECT(EmitKeptTubes);
CUDA_COLLECT(EmitUsedNodes);
CUDA_FOR_EACH(MoveNodes);
CUDA_FOR_EACH(RenumberEnds);

CUDA_REDUCE(SurveyNetwork);
CUDA_REDUCE(SurveyTissue);
CUDA_FOR_EACH(MarkCentreLines);
CUDA_FOR_EACH_CELL(SumAlong);
CUDA_REDUCE_CELLS(WeighBoxes);
CUDA_FOR_EACH_CELL(SpreadDistances);
CUDA_FOR_EACH(TakeRoots);
CUDA_FOR_EACH(PortrayTubes);
CUDA_FOR_EACH(SampleAtNodes);

}  // namespace dynascope
