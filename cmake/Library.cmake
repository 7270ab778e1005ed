# libdynascope.so: the solvers, their files and offscreen drawing, with no Qt. Python and users' C++ programs link it.
set(layers kernels base formats scene engine analysis results session sweep script functions models render overlay)
list(TRANSFORM layers PREPEND dynascope_)
find_package(fmt REQUIRED)
add_library(dynascope_library SHARED)
foreach(layer IN LISTS layers)
  target_link_options(dynascope_library PRIVATE
                      "SHELL:-Wl,--whole-archive $<TARGET_FILE:${layer}> -Wl,--no-whole-archive")
endforeach()
# Its calls to itself stay direct, whatever else the process has loaded.
target_link_options(dynascope_library PRIVATE LINKER:-Bsymbolic-functions LINKER:--no-undefined LINKER:--as-needed
                                              LINKER:--exclude-libs,libcudart_static.a:libimgui.a)
target_link_libraries(dynascope_library PRIVATE dynascope_registry ${layers} PUBLIC fmt::fmt OpenMP::OpenMP_CXX)
target_include_directories(dynascope_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                                                       $<INSTALL_INTERFACE:include/dynascope>)
target_compile_definitions(dynascope_library INTERFACE DYNASCOPE_CUDA=$<BOOL:${DYNASCOPE_WITH_CUDA}>
                                                       DYNASCOPE_VERSION="${PROJECT_VERSION}")
target_compile_features(dynascope_library INTERFACE cxx_std_20)
set_target_properties(dynascope_library PROPERTIES OUTPUT_NAME dynascope EXPORT_NAME dynascope)
if(SKBUILD)
  install(TARGETS dynascope_library DESTINATION dynascope/lib)
  return()
endif()

# In lib/ on every system, since it looks for the programs in ../bin.
install(TARGETS dynascope_library EXPORT dynascope DESTINATION lib)
install(EXPORT dynascope NAMESPACE Dynascope:: FILE DynascopeTargets.cmake DESTINATION lib/cmake/Dynascope)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(DynascopeConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/DynascopeConfig.cmake "${PROJECT_BINARY_DIR}/DynascopeConfigVersion.cmake"
        DESTINATION lib/cmake/Dynascope)
install(DIRECTORY kernels sim DESTINATION include/dynascope FILES_MATCHING PATTERN "*.h" PATTERN models EXCLUDE)
install(DIRECTORY examples DESTINATION share/doc/dynascope PATTERN __pycache__ EXCLUDE)
