# Compiles a target's sources in one unit for each folder, since most of a file's time goes on the headers that they share.
function(build_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${DYNASCOPE_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

#   add_layer(NAME FOLDERS FOLDER... [PUBLIC LIBRARY...] [PRIVATE LIBRARY...])
#
# makes the library dynascope_NAME of all the sources in those folders. tools/check-layers has the layers' order.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "FOLDERS;PUBLIC;PRIVATE")
  list(TRANSFORM layer_FOLDERS APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer_FOLDERS})
  add_library(dynascope_${name} STATIC ${sources})
  target_link_libraries(dynascope_${name} PUBLIC ${layer_PUBLIC} PRIVATE ${layer_PRIVATE})
  build_by_folder(dynascope_${name})
endfunction()
