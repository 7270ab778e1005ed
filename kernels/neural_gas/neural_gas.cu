#include "kernels/core/launch.cuh"
#include "kernels/neural_gas/cloud.h"
#include "kernels/neural_gas/growth_kernels.h"
#include "kernels/neural_gas/learn_kernels.h"
#include "kernels/neural_gas/output_kernels.h"
#include "kernels/neural_gas/registration_kernels.h"
#include "kernels/neural_gas/triangle_kernels.h"

namespace dynascope {

using namespace neural_gas;

CUDA_FOR_EACH(GeneratePoints);
CUDA_FOR_EACH(KeyPoints);
CUDA_FOR_EACH(GatherPoints);
CUDA_FOR_EACH(KeyUnits);
CUDA_FOR_EACH(FillCellTable);
CUDA_FOR_EACH(BuildBoxLevel);
CUDA_FOR_EACH(Compete);
CUDA_FOR_EACH(Adapt);
CUDA_FOR_EACH(Move);
CUDA_FOR_EACH(MeasureFarPoints);
CUDA_FOR_EACH(RankUnits);
CUDA_FOR_EACH(SplitEdges);
CUDA_FOR_EACH(RemoveUnits);
CUDA_FOR_EACH(DropDanglingEdges);
CUDA_FOR_EACH(InitialiseForest);
CUDA_FOR_EACH(FindHeaviestEdges<FaceGraph>);
CUDA_FOR_EACH(FindHeaviestEdges<LinkGraph>);
CUDA_FOR_EACH(FollowHooks);
CUDA_FOR_EACH(BuildOneRings);
CUDA_FOR_EACH(KeepConsistentFaces);
CUDA_FOR_EACH(VoteOnOrientation);
CUDA_FOR_EACH(FlipOneRings);
CUDA_FOR_EACH(ChainSides);
CUDA_FOR_EACH(NumberSlots);
CUDA_FOR_EACH(FindLowestSlots);
CUDA_FOR_EACH(SumAppearance);
CUDA_FOR_EACH(AverageAppearance);
CUDA_FOR_EACH(WriteUnits);
CUDA_FOR_EACH(WriteCloud);
CUDA_FOR_EACH(WriteMoved);
CUDA_REDUCE(MeasureNetwork);
CUDA_REDUCE(SumErrors);
CUDA_REDUCE(HookRoots);
CUDA_REDUCE(CountSides);
CUDA_REDUCE(CountPatches);
CUDA_REDUCE(MatchSoftly);
CUDA_REDUCE(MatchNearest);
CUDA_COLLECT(EmitTriangles);
CUDA_COLLECT(EmitAlive);
CUDA_COLLECT(EmitEdges);
CUDA_COLLECT(EmitClusters);
CUDA_COLLECT(EmitUnitsInUse);

}  // namespace dynascope
