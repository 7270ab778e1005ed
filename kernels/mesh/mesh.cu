#include "kernels/core/launch.cuh"
#include "kernels/mesh/voxel_kernels.h"

namespace dynascope {

CUDA_FOR_EACH(mesh::LabelVertices);
CUDA_REDUCE(mesh::SnapVertices);
CUDA_COLLECT(mesh::ListTiles);
CUDA_FOR_EACH(mesh::FindCrossings);
CUDA_COLLECT(mesh::ListCrossingsNear);
CUDA_FOR_EACH(mesh::MarkOccluded);
CUDA_FOR_EACH(mesh::SeedFloodFill);
CUDA_REDUCE(mesh::ApplyNestingParity);
CUDA_REDUCE(mesh::FloodFillLine);
CUDA_REDUCE(mesh::InvertSolid);
CUDA_REDUCE_CELLS(mesh::UniteVoxels);
CUDA_REDUCE_CELLS(mesh::AddSolidMask);
CUDA_FOR_EACH_CELL(mesh::CutSolidLinks);

}  // namespace dynascope
