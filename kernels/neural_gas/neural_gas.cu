#include "kernels/core/launch.cuh"
#include "kernels/neural_gas/cloud.h"
#include "kernels/neural_gas/growth_kernels.h"
#include "kernels/neural_gas/learn_kernels.h"
#include "kernels/neural_gas/registration_kernels.h"
#include "kernels/neural_gas/report_kernels.h"
#include "kernels/neural_gas/triangle_kernels.h"

namespace dynascope {

using namespace neural_gas;

CUDA_FOR_EACH(GeneratePoints);
CUDA_FOR_EACH(KeyPoints);
CUDA_FOR_EACH(GatherPoints);
CUDA_FOR_EACH(KeyUnits);
CUDA_FOR_EACH(FileUnits);
CUDA_FOR_EACH(BoundLevel);
CUDA_FOR_EACH(Compete);
CUDA_FOR_EACH(Adapt);
CUDA_FOR_EACH(Move);
CUDA_FOR_EACH(MeasureFarPoints);
CUDA_FOR_EACH(RankUnits);
CUDA_FOR_EACH(SplitEdges);
CUDA_FOR_EACH(RemoveUnits);
CUDA_FOR_EACH(DropLooseEdges);
CUDA_FOR_EACH(PlantForest);
CUDA_FOR_EACH(OfferEdges<PanelGraph>);
CUDA_FOR_EACH(OfferEdges<LinkGraph>);
CUDA_FOR_EACH(FollowHooks);
CUDA_FOR_EACH(OpenUmbrellas);
CUDA_FOR_EACH(AgreeOnPanels);
CUDA_FOR_EACH(VoteOnSides);
CUDA_FOR_EACH(FlipUmbrellas);
CUDA_FOR_EACH(ChainSides);
CUDA_FOR_EACH(NumberSlots);
CUDA_FOR_EACH(FindLowestSlots);
CUDA_FOR_EACH(GatherLooks);
CUDA_FOR_EACH(AverageLooks);
CUDA_FOR_EACH(WriteUnits);
CUDA_FOR_EACH(WriteCloud);
CUDA_FOR_EACH(WriteMoved);
CUDA_REDUCE(TakeCensus);
CUDA_REDUCE(AddUpErrors);
CUDA_REDUCE(HookRoots);
CUDA_REDUCE(CountSides);
CUDA_REDUCE(CountPatches);
CUDA_REDUCE(MatchSoftly);
CUDA_REDUCE(MatchNearest);
CUDA_COLLECT(EmitTriangles);
CUDA_COLLECT(EmitLiving);
CUDA_COLLECT(EmitEdges);
CUDA_COLLECT(EmitClusters);
CUDA_COLLECT(EmitUnitsInUse);

}  // namespace dynascope
