find_package(CLI11 REQUIRED)
find_package(Fontconfig REQUIRED)
find_package(glfw3 REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Svg Widgets OpenGLWidgets)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)

add_library(
  dynascope_app STATIC
  bench/display_bench.cpp
  bench/measuring_bench.cpp
  bench/system_bench.cpp
  charts/chart_files.cpp
  charts/chart_painter.cpp
  cli/catalogue.cpp
  cli/evidence.cpp
  cli/film.cpp
  cli/ranks.cpp
  cli/run_command.cpp
  cli/run_setup.cpp
  cli/sweep_command.cpp
  cli/terminal.cpp
  live/controller.cpp
  live/inspector.cpp
  live/live_picture.cpp
  live/new_probe.cpp
  live/pointer.cpp
  live/pointer_probing.cpp
  overlay/annotations.cpp
  overlay/controls.cpp
  overlay/cursor.cpp
  overlay/markers.cpp
  overlay/overlay.cpp
  overlay/overlay_input.cpp
  overlay/photographer.cpp
  overlay/plots.cpp
  viewer/panel.cpp
  viewer/viewer.cpp)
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

add_library(
  dynascope_desktop STATIC
  desktop/autosave.cpp
  desktop/chart_view.cpp
  desktop/desktop.cpp
  desktop/document.cpp
  desktop/equations_panel.cpp
  desktop/export_dialog.cpp
  desktop/exports.cpp
  desktop/film_panel.cpp
  desktop/gallery.cpp
  desktop/layers_panel.cpp
  desktop/list_panel.cpp
  desktop/main_window.cpp
  desktop/menus.cpp
  desktop/metrics_panel.cpp
  desktop/parameter_editor.cpp
  desktop/parameters_panel.cpp
  desktop/probes_panel.cpp
  desktop/settings_form.cpp
  desktop/sweep_form.cpp
  desktop/sweep_results.cpp
  desktop/sweep_window.cpp
  desktop/timeline_panel.cpp
  desktop/timeline_track.cpp
  desktop/transfer_editor.cpp
  desktop/view_panels.cpp
  desktop/viewport.cpp)
file(GLOB_RECURSE thumbnails CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/assets/thumbnails/*.png")
embed_files(dynascope_desktop thumbnail_files "${PROJECT_SOURCE_DIR}/assets/thumbnails" ${thumbnails})
precompile_headers(dynascope_app)
precompile_headers(dynascope_desktop <QWidget> <future>)
target_compile_definitions(dynascope_desktop PUBLIC QT_NO_KEYWORDS)
target_link_libraries(dynascope_desktop PUBLIC dynascope_app Qt6::Widgets Qt6::OpenGLWidgets)

add_executable(dynascope main.cpp)
target_link_libraries(dynascope PRIVATE dynascope_desktop CLI11::CLI11)
