# Enables CUDA if a toolkit of version 12 or later is found, and sets DYNASCOPE_WITH_CUDA.
set(DYNASCOPE_WITH_CUDA OFF)

if(DYNASCOPE_CUDA AND NOT CMAKE_CUDA_COMPILER)
  file(GLOB versioned_toolkits /usr/local/cuda-*/bin)
  list(SORT versioned_toolkits COMPARE NATURAL ORDER DESCENDING)
  find_program(
    nvcc_program nvcc
    HINTS ENV CUDA_HOME ENV CUDA_PATH
    PATHS /usr/local/cuda ${versioned_toolkits} /opt/cuda /usr/lib/cuda
    PATH_SUFFIXES bin NO_CACHE)
  if(DEFINED ENV{CUDACXX})
    set(nvcc_program "$ENV{CUDACXX}")
  endif()
  if(nvcc_program)
    execute_process(COMMAND "${nvcc_program}" --version OUTPUT_VARIABLE nvcc_banner)
    if(nvcc_banner MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 12)
      set(CMAKE_CUDA_COMPILER "${nvcc_program}" CACHE FILEPATH "The CUDA compiler")
    endif()
  endif()
endif()

if(DYNASCOPE_CUDA AND CMAKE_CUDA_COMPILER)
  set(DYNASCOPE_WITH_CUDA ON)
  if(DYNASCOPE_GPUS STREQUAL "all")
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 86-real 89-real 90)
  elseif(DYNASCOPE_GPUS STREQUAL "local")
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE capability
                    ERROR_QUIET)
    set(CMAKE_CUDA_ARCHITECTURES 90)
    if(capability MATCHES "^([0-9]+)\\.([0-9])")
      set(local_gpu "${CMAKE_MATCH_1}${CMAKE_MATCH_2}")
      execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE known_gpus)
      # A GPU newer than the toolkit runs the PTX of 9.0.
      if(known_gpus MATCHES "sm_${local_gpu}\n")
        set(CMAKE_CUDA_ARCHITECTURES ${local_gpu})
      endif()
    endif()
  else()
    set(CMAKE_CUDA_ARCHITECTURES ${DYNASCOPE_GPUS})
  endif()

  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
  if(DYNASCOPE_GPUS STREQUAL "all" AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND CMAKE_CUDA_ARCHITECTURES 100-real 120)
  endif()
  # CMake learned nvcc's C++20 flag only in 3.25.2.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA_STANDARD 20)
  message(STATUS "CUDA back end: nvcc ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")
else()
  message(STATUS "CUDA back end: off")
endif()
