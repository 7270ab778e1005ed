cmake_minimum_required(VERSION 3.25)
project(Dynascope VERSION 0.1.0 LANGUAGES C CXX)

option(DYNASCOPE_CUDA "Build the CUDA back end if nvcc is found" ON)
option(DYNASCOPE_MPI "Run on several ranks if MPI is found" ON)
option(DYNASCOPE_PYTHON "Build the shared library and the Python package" ON)
option(DYNASCOPE_TESTS "Build the tests" ON)
option(DYNASCOPE_EXTRA_TESTS "Also build CGAL's peer, and the readers again with sanitizers to fuzz them" OFF)
option(DYNASCOPE_UNITY "Compile each folder outside kernels/ as one unit" ON)
option(DYNASCOPE_WERROR "Treat warnings as errors" OFF)
option(DYNASCOPE_KERNELS_ONLY "Build only kernels/ and its tests, which need just OpenMP and GoogleTest" OFF)
set(DYNASCOPE_SANITIZER "" CACHE STRING "address or thread, for a CPU build")
set(DYNASCOPE_GPUS local CACHE STRING
    "GPUs: local (all, if there is none), check (sm_75, if there is none), all (sm_75 and newer), or a list such as 86")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The same objects make the program and the shared library.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

include(cmake/Cuda.cmake)
include(cmake/Embed.cmake)
include(cmake/Layers.cmake)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(dynascope_options INTERFACE)
target_include_directories(dynascope_options INTERFACE "${PROJECT_SOURCE_DIR}")
target_compile_definitions(dynascope_options INTERFACE DYNASCOPE_CUDA=$<BOOL:${DYNASCOPE_WITH_CUDA}>)
# With contraction off in both compilers, the CPU and the GPU give the same bits. The two -fno flags change no value;
# they let loops with square roots and selections be vectorised.
target_compile_options(
  dynascope_options
  INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno
            -fno-trapping-math -fno-semantic-interposition>
            $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false -Xcompiler=-fopenmp,-ffp-contract=off>)
# Line numbers are for profilers and sanitizers. They crash the assembler of CUDA 12.1.
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13)
  target_compile_options(dynascope_options INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)
endif()
if(DYNASCOPE_SANITIZER)
  target_compile_options(dynascope_options INTERFACE -fsanitize=${DYNASCOPE_SANITIZER} -g1 -w)
  # At a fixed address, because a wide randomisation of addresses can collide with the sanitizer's own.
  target_link_options(dynascope_options INTERFACE -fsanitize=${DYNASCOPE_SANITIZER} -no-pie)
endif()
if(DYNASCOPE_SANITIZER STREQUAL "thread")
  # GCC's OpenMP hides its barriers from the sanitizer. LLVM's runs the same code, and its Archer reports them.
  find_library(LLVM_OPENMP omp PATHS /usr/lib/llvm-22/lib REQUIRED)
  set_target_properties(OpenMP::OpenMP_CXX PROPERTIES INTERFACE_LINK_LIBRARIES "${LLVM_OPENMP}")
endif()
if(DYNASCOPE_WERROR)
  target_compile_options(dynascope_options INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Werror>
                                                     $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()

add_subdirectory(kernels)
if(NOT DYNASCOPE_KERNELS_ONLY)
  find_package(PkgConfig REQUIRED)
  add_subdirectory(sim)
  add_subdirectory(render)
  add_subdirectory(validation)
  add_subdirectory(app)
  add_subdirectory(benchmarks)
  if(DYNASCOPE_PYTHON AND NOT DYNASCOPE_SANITIZER)
    include(cmake/Library.cmake)
    add_subdirectory(python)
  endif()
  include(cmake/Package.cmake)
endif()
if(DYNASCOPE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
