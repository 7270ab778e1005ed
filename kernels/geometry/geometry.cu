#include "kernels/core/collect.h"
#include "kernels/core/work_list.cuh"
#include "kernels/geometry/constraint_kernels.h"
#include "kernels/geometry/generator_kernels.h"
#include "kernels/geometry/line_kernels.h"
#include "kernels/geometry/region_kernels.h"
#include "kernels/geometry/solid_hull_kernels.h"

namespace dynascope {

CUDA_SIFT(PickEach);
CUDA_FOR_EACH(geometry::GeneratePoints);

CUDA_REDUCE(geometry::FindExtremes);
CUDA_SIFT(geometry::FilterByExtremes);
CUDA_SIFT(geometry::VoteForFurthest);
CUDA_SIFT(geometry::PickCorners);
CUDA_SIFT(geometry::SplitEdges);
CUDA_FOR_EACH(geometry::KeyCorners);
CUDA_FOR_EACH(geometry::WritePolygon);

CUDA_FOR_EACH(geometry::KeyAlongCurve);
CUDA_FOR_EACH(geometry::GatherPoints);
CUDA_SIFT(geometry::SeedTriangles);
CUDA_SIFT(geometry::LocatePoints);
CUDA_SIFT(geometry::PickLosers);
CUDA_SIFT(geometry::SplitTriangles);
CUDA_RELAY(geometry::FindIllegalEdges, geometry::FlipEdges);

CUDA_FOR_EACH(geometry::StartStretches);
CUDA_SIFT(geometry::FollowEdges);
CUDA_SIFT(geometry::ClaimTriangles);
CUDA_COLLECT(geometry::EmitCrossings);
CUDA_FOR_EACH(geometry::SkipToNextVertex);
CUDA_SIFT(geometry::CarveStretches);

CUDA_FOR_EACH(geometry::JoinRegions);
CUDA_SIFT(geometry::OpenRegions);
CUDA_FOR_EACH(geometry::OpenHoles);
CUDA_RELAY(geometry::SpreadLabels, geometry::SpreadLabels);
CUDA_COLLECT(geometry::EmitHoleSeeds);
CUDA_COLLECT(geometry::EmitTriangles);
CUDA_COLLECT(geometry::EmitFences);

CUDA_REDUCE(geometry::FindCorner);
CUDA_SIFT(geometry::OfferToTetrahedron);
CUDA_SIFT(geometry::PickFurthest);
CUDA_SIFT(geometry::ClaimVisibleFaces);
CUDA_SIFT(geometry::BuildCones);
CUDA_SIFT(geometry::MoveToCones);
CUDA_FOR_EACH(geometry::CountCreases);
CUDA_SIFT(geometry::PickVertices);
CUDA_SIFT(geometry::PickFaces);
CUDA_FOR_EACH(geometry::KeyFaces);
CUDA_FOR_EACH(geometry::WriteFaces);

CUDA_COLLECT(geometry::EmitVoronoiEdges);
CUDA_COLLECT(geometry::EmitContours);
CUDA_FOR_EACH(geometry::UnpackLines);

CUDA_REDUCE(geometry::FindExtent);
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
