# Sets nvcc_program to the first CUDA compiler of version 12 or later in the usual places.
# Run as a script, it fails if there is none.
function(check_nvcc_version accepted candidate)
  execute_process(COMMAND "${candidate}" --version OUTPUT_VARIABLE banner ERROR_QUIET)
  if(NOT banner MATCHES "release ([0-9]+)" OR CMAKE_MATCH_1 LESS 12)
    set(${accepted} FALSE PARENT_SCOPE)
  endif()
endfunction()

file(GLOB versioned_toolkits /usr/local/cuda-*)
list(SORT versioned_toolkits COMPARE NATURAL ORDER DESCENDING)
get_filename_component(named_folder "$ENV{CUDACXX}" DIRECTORY)
find_program(
  nvcc_program nvcc
  HINTS ${named_folder} ENV CUDA_HOME ENV CUDA_PATH
  PATHS /usr/local/cuda ${versioned_toolkits} /opt/cuda /usr/lib/cuda
  PATH_SUFFIXES bin
  VALIDATOR check_nvcc_version
  NO_CACHE)
if(CMAKE_SCRIPT_MODE_FILE AND NOT nvcc_program)
  message(FATAL_ERROR "No nvcc of version 12 or later")
endif()
