find_package(CLI11 REQUIRED)
find_package(Fontconfig REQUIRED)
find_package(glfw3 REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Svg Widgets OpenGLWidgets)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)

# These need no Qt, so the library can draw with them.
add_layer(overlay FOLDERS live overlay PUBLIC dynascope_render dynascope_results PRIVATE PkgConfig::imgui Fontconfig::Fontconfig)
add_layer(app FOLDERS charts cli viewer PUBLIC dynascope_overlay dynascope_script dynascope_sweep
          PRIVATE PkgConfig::imgui glfw Qt6::Svg ${CMAKE_DL_LIBS})

if(DYNASCOPE_MPI)
  find_package(MPI COMPONENTS C)
endif()
target_compile_definitions(dynascope_app PRIVATE DYNASCOPE_MPI=$<BOOL:${MPI_C_FOUND}> OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
if(MPI_C_FOUND)
  target_link_libraries(dynascope_app PRIVATE MPI::MPI_C)
endif()

add_layer(desktop FOLDERS desktop PUBLIC dynascope_app Qt6::Widgets Qt6::OpenGLWidgets PRIVATE Qt6::Svg)
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/*")
embed_files(dynascope_desktop manual_files "${PROJECT_SOURCE_DIR}/docs" ${pages})
file(GLOB_RECURSE thumbnails CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/assets/thumbnails/*.png")
embed_files(dynascope_desktop thumbnail_files "${PROJECT_SOURCE_DIR}/assets/thumbnails" ${thumbnails})
target_compile_definitions(dynascope_desktop PUBLIC QT_NO_KEYWORDS)

add_executable(dynascope allocation.cpp main.cpp validate_and_bench.cpp)
target_link_libraries(dynascope PRIVATE dynascope_registry dynascope_benchmarks dynascope_desktop CLI11::CLI11)
