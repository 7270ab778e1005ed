include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(OpenMP COMPONENTS CXX)
include("${CMAKE_CURRENT_LIST_DIR}/DynascopeTargets.cmake")
