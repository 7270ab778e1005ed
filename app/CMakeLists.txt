find_package(CLI11 REQUIRED)
find_package(Fontconfig REQUIRED)
find_package(glfw3 REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Svg Widgets OpenGLWidgets)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)

file(GLOB sources CONFIGURE_DEPENDS bench/*.cpp charts/*.cpp cli/*.cpp live/*.cpp overlay/*.cpp viewer/*.cpp)
add_library(dynascope_app STATIC ${sources})
target_link_libraries(
  dynascope_app
  PUBLIC dynascope_render
  PRIVATE PkgConfig::imgui Fontconfig::Fontconfig glfw Qt6::Svg ${CMAKE_DL_LIBS})

if(DYNASCOPE_MPI)
  find_package(MPI COMPONENTS C)
endif()
target_compile_definitions(dynascope_app PRIVATE DYNASCOPE_MPI=$<BOOL:${MPI_C_FOUND}> OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
if(MPI_C_FOUND)
  target_link_libraries(dynascope_app PRIVATE MPI::MPI_C)
endif()

file(GLOB sources CONFIGURE_DEPENDS desktop/*.cpp)
add_library(dynascope_desktop STATIC ${sources})
file(GLOB_RECURSE thumbnails CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/assets/thumbnails/*.png")
embed_files(dynascope_desktop thumbnail_files "${PROJECT_SOURCE_DIR}/assets/thumbnails" ${thumbnails})
precompile_headers(dynascope_app)
precompile_headers(dynascope_desktop <QWidget> <future>)
target_compile_definitions(dynascope_desktop PUBLIC QT_NO_KEYWORDS)
target_link_libraries(dynascope_desktop PUBLIC dynascope_app Qt6::Widgets Qt6::OpenGLWidgets)

add_executable(dynascope main.cpp)
target_link_libraries(dynascope PRIVATE dynascope_desktop CLI11::CLI11)
