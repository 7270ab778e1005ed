#include "kernels/core/collect.h"
#include "kernels/core/work_list.cuh"
#include "kernels/geometry/adjacency_kernels.h"
#include "kernels/geometry/constraint_kernels.h"
#include "kernels/geometry/generator_kernels.h"
#include "kernels/geometry/hull_3d_kernels.h"
#include "kernels/geometry/line_kernels.h"
#include "kernels/geometry/region_kernels.h"

namespace dynascope {

CUDA_COMPACT(PickEach);
CUDA_FOR_EACH(geometry::GeneratePoints);

CUDA_REDUCE(geometry::FindExtremes);
CUDA_COMPACT(geometry::FilterByExtremes);
CUDA_COMPACT(geometry::FindFurthest);
CUDA_COMPACT(geometry::PickCorners);
CUDA_COMPACT(geometry::SplitEdges);
CUDA_FOR_EACH(geometry::KeyCorners);
CUDA_FOR_EACH(geometry::WritePolygon);

CUDA_FOR_EACH(geometry::HilbertKeys);
CUDA_FOR_EACH(geometry::GatherPoints);
CUDA_COMPACT(geometry::SeedTriangles);
CUDA_COMPACT(geometry::LocatePoints);
CUDA_COMPACT(geometry::PickLosers);
CUDA_COMPACT(geometry::SplitTriangles);
CUDA_PERSISTENT_LOOP(geometry::FindIllegalEdges, geometry::FlipEdges);

CUDA_FOR_EACH(geometry::StartSubsegments);
CUDA_COMPACT(geometry::FollowEdges);
CUDA_COMPACT(geometry::ReserveTriangles);
CUDA_COLLECT(geometry::EmitCrossings);
CUDA_FOR_EACH(geometry::SkipToNextVertex);
CUDA_COMPACT(geometry::InsertSubsegments);

CUDA_FOR_EACH(geometry::JoinRegions);
CUDA_COMPACT(geometry::LabelOutside);
CUDA_FOR_EACH(geometry::LabelHoles);
CUDA_PERSISTENT_LOOP(geometry::PropagateLabels, geometry::PropagateLabels);
CUDA_COLLECT(geometry::EmitHoleSeeds);
CUDA_COLLECT(geometry::EmitTriangles);
CUDA_COLLECT(geometry::EmitConstraintEdges);

CUDA_REDUCE(geometry::FindCorner);
CUDA_COMPACT(geometry::AssignToTetrahedron);
CUDA_COMPACT(geometry::PickFurthest);
CUDA_COMPACT(geometry::ReserveVisibleFaces);
CUDA_COMPACT(geometry::BuildCones);
CUDA_COMPACT(geometry::MoveToCones);
CUDA_FOR_EACH(geometry::CountCreases);
CUDA_COMPACT(geometry::PickVertices);
CUDA_COMPACT(geometry::PickFaces);
CUDA_FOR_EACH(geometry::KeyFaces);
CUDA_FOR_EACH(geometry::WriteFaces);

CUDA_COLLECT(geometry::EmitVoronoiEdges);
CUDA_COLLECT(geometry::EmitContours);
CUDA_FOR_EACH(geometry::UnpackLines);

CUDA_FOR_EACH(geometry::KeySides);
CUDA_FOR_EACH(geometry::PairSides);
CUDA_FOR_EACH(geometry::WriteCircumcentres);
CUDA_COLLECT(geometry::EmitRidges);

CUDA_FOR_EACH(geometry::KeyByHash);
CUDA_REDUCE(geometry::CountRepeats);
CUDA_FOR_EACH(geometry::MarkCorners);
CUDA_REDUCE(geometry::CountMarked);
CUDA_REDUCE(geometry::SumTriangles);
CUDA_FOR_EACH(geometry::WriteShapes);
CUDA_FOR_EACH(geometry::WriteHeights);
CUDA_FOR_EACH(geometry::MovePoints);
CUDA_REDUCE(geometry::FindNearest);

}  // namespace dynascope
