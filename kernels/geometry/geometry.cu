#include "kernels/core/collect.h"
#include "kernels/core/work_list.cuh"
#include "kernels/geometry/constraint_kernels.h"
#include "kernels/geometry/generator_kernels.h"
#include "kernels/geometry/line_kernels.h"
#include "kernels/geometry/region_kernels.h"
#include "kernels/geometry/solid_hull_kernels.h"

namespace dynascope {

CUDA_COMPACT(PickEach);
CUDA_FOR_EACH(geometry::GeneratePoints);

CUDA_REDUCE(geometry::FindExtremes);
CUDA_COMPACT(geometry::FilterByExtremes);
CUDA_COMPACT(geometry::VoteForFurthest);
CUDA_COMPACT(geometry::PickCorners);
CUDA_COMPACT(geometry::SplitEdges);
CUDA_FOR_EACH(geometry::KeyCorners);
CUDA_FOR_EACH(geometry::WritePolygon);

CUDA_FOR_EACH(geometry::KeyAlongCurve);
CUDA_FOR_EACH(geometry::GatherPoints);
CUDA_COMPACT(geometry::SeedTriangles);
CUDA_COMPACT(geometry::LocatePoints);
CUDA_COMPACT(geometry::PickLosers);
CUDA_COMPACT(geometry::SplitTriangles);
CUDA_PERSISTENT_LOOP(geometry::FindIllegalEdges, geometry::FlipEdges);

CUDA_FOR_EACH(geometry::StartStretches);
CUDA_COMPACT(geometry::FollowEdges);
CUDA_COMPACT(geometry::ClaimTriangles);
CUDA_COLLECT(geometry::EmitCrossings);
CUDA_FOR_EACH(geometry::SkipToNextVertex);
CUDA_COMPACT(geometry::CarveStretches);

CUDA_FOR_EACH(geometry::JoinRegions);
CUDA_COMPACT(geometry::OpenRegions);
CUDA_FOR_EACH(geometry::OpenHoles);
CUDA_PERSISTENT_LOOP(geometry::SpreadLabels, geometry::SpreadLabels);
CUDA_COLLECT(geometry::EmitHoleSeeds);
CUDA_COLLECT(geometry::EmitTriangles);
CUDA_COLLECT(geometry::EmitFences);

CUDA_REDUCE(geometry::FindCorner);
CUDA_COMPACT(geometry::OfferToTetrahedron);
CUDA_COMPACT(geometry::PickFurthest);
CUDA_COMPACT(geometry::ClaimVisibleFaces);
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

CUDA_FOR_EACH(geometry::KeyByHash);
CUDA_REDUCE(geometry::CountRepeats);
CUDA_FOR_EACH(geometry::MarkCorners);
CUDA_REDUCE(geometry::CountMarked);
CUDA_REDUCE(geometry::AddUpTriangles);
CUDA_FOR_EACH(geometry::WriteShapes);
CUDA_FOR_EACH(geometry::WriteHeights);
CUDA_FOR_EACH(geometry::MovePoints);
CUDA_REDUCE(geometry::FindNearest);

}  // namespace dynascope
