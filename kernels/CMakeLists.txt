add_library(
  dynascope_kernels STATIC
  core/backend.cpp
  core/executor.cpp
  angiogenesis/continuum.cpp
  angiogenesis/continuum_step_cpu.cpp
  angiogenesis/tissue.cpp
  angiogenesis/vessels.cpp
  fluid/lattice.cpp
  fluid/obstacle.cpp
  fluid/stream_collide_cpu.cpp)
target_link_libraries(dynascope_kernels PUBLIC dynascope_options OpenMP::OpenMP_CXX)
# Vector packs are passed only between functions that are always inlined, so their calling convention is moot.
target_compile_options(dynascope_kernels PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O3 -Wno-psabi>)

if(DYNASCOPE_WITH_CUDA)
  target_sources(
    dynascope_kernels
    PRIVATE core/core.cu
            angiogenesis/angiogenesis.cu
            angiogenesis/continuum_step.cu
            angiogenesis/tip_step.cu
            fluid/fluid.cu
            fluid/stream_collide.cu)
  target_link_libraries(dynascope_kernels PUBLIC CUDA::cudart_static)
endif()
