add_library(
  dynascope_kernels STATIC
  core/backend.cpp
  core/batcher.cpp
  core/cgroup.cpp
  core/collect.cpp
  core/executor.cpp
  comm/halo.cpp
  core/memory.cpp
  core/runtime_module.cpp
  core/shared_cores.cpp
  core/sort.cpp
  analysis/histogram.cpp
  analysis/labelling.cpp
  analysis/regions.cpp
  angiogenesis/continuum.cpp
  angiogenesis/continuum_step_cpu.cpp
  angiogenesis/tissue.cpp
  angiogenesis/vessels.cpp
  fluid/eddies.cpp
  fluid/flow_rows.cpp
  fluid/lattice.cpp
  fluid/load_sums.cpp
  fluid/moment_step_cpu.cpp
  fluid/opening_points.cpp
  fluid/population_step_cpu.cpp
  fluid/pore_lattice.cpp
  fluid/refined_lattice.cpp
  fluid/species_balance.cpp
  fluid/stored_cells.cpp
  fluid/transport.cpp
  fluid/wall_law.cpp
  fluid/walls.cpp
  geometry/check_hull.cpp
  geometry/check_triangulation.cpp
  geometry/delaunay.cpp
  geometry/constraints.cpp
  geometry/hull_2d.cpp
  geometry/hull_3d.cpp
  geometry/triangulation.cpp
  granular/particle_system.cpp
  granular/material.cpp
  granular/shape.cpp
  granular/sphere_step_cpu.cpp
  granular/wall_set.cpp
  graph/chains.cpp
  graph/kirchhoff.cpp
  linalg/multigrid.cpp
  mesh/scene_voxeliser.cpp
  mesh/voxeliser.cpp
  neural_gas/cloud.cpp
  neural_gas/compete_cpu.cpp
  neural_gas/gas.cpp
  neural_gas/mesher.cpp
  neural_gas/registration.cpp
  neural_gas/sequential.cpp
  neural_gas/unit_index.cpp
  reaction/caputo.cpp
  reaction/cpu_pass.cpp
  reaction/cpu_rows.cpp
  reaction/cuda_source.cpp
  reaction/discretise.cpp
  reaction/error_control.cpp
  reaction/fields.cpp
  reaction/graph.cpp
  reaction/history.cpp
  reaction/linearisation.cpp
  reaction/mittag_leffler.cpp
  reaction/pass.cpp
  reaction/program.cpp
  reaction/step_control.cpp
  reaction/step_limits.cpp
  reaction/step_trial.cpp
  reaction/stepper.cpp
  reaction/stiffness.cpp
  vasculature/blood.cpp
  vasculature/chemistry.cpp
  vasculature/exchange.cpp
  vasculature/network.cpp
  vasculature/sprouting.cpp
  vasculature/statistics.cpp
  vasculature/tissue.cpp
  vasculature/tumour.cpp
  vasculature/remodelling.cpp)
# NVRTC compiles typed equations against these.
set(runtime_headers core/elementary.h core/portable.h core/random.h core/vec.h reaction/arguments.h reaction/march.cuh
                    reaction/march_shape.h reaction/operation.h reaction/resident.cuh reaction/state_sample.h)
list(TRANSFORM runtime_headers PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
embed_files(dynascope_kernels runtime_headers "${PROJECT_SOURCE_DIR}" ${runtime_headers})
target_link_libraries(dynascope_kernels PUBLIC dynascope_options OpenMP::OpenMP_CXX)
# Vector packs are passed only between functions that are always inlined, so their calling convention is moot.
target_compile_options(dynascope_kernels PRIVATE $<$<COMPILE_LANGUAGE:CXX>:$<IF:$<CONFIG:None>,-O1,-O3> -Wno-psabi>)

if(DYNASCOPE_WITH_CUDA)
  target_sources(
    dynascope_kernels
    PRIVATE core/core.cu
            core/primitives.cu
            analysis/analysis.cu
            analysis/cuda_fourier.cpp
            angiogenesis/angiogenesis.cu
            fluid/eddies.cu
            fluid/fluid.cu
            fluid/moment_step.cu
            fluid/population_step.cu
            fluid/transfers.cu
            fluid/transport.cu
            fluid/wall_kernels.cu
            geometry/geometry.cu
            granular/granular.cu
            granular/sphere_step.cu
            linalg/linalg.cu
            mesh/mesh.cu
            neural_gas/neural_gas.cu
            reaction/cuda_pass.cpp
            reaction/reaction.cu
            reaction/resident_pass.cpp
            vasculature/vasculature.cu)
  set_source_files_properties(reaction/reaction.cu PROPERTIES COMPILE_OPTIONS --ftz=true)
  set_source_files_properties(core/runtime_module.cpp analysis/cuda_fourier.cpp
                              PROPERTIES COMPILE_DEFINITIONS DYNASCOPE_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
  target_link_libraries(dynascope_kernels PUBLIC CUDA::cudart_static ${CMAKE_DL_LIBS})
endif()
