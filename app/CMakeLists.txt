find_package(CLI11 REQUIRED)
find_package(Fontconfig REQUIRED)
find_package(glfw3 REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Widgets OpenGLWidgets)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)

add_library(
  dynascope_app STATIC
  bench/display_bench.cpp
  cli/catalogue.cpp
  cli/evidence.cpp
  cli/film.cpp
  cli/run_command.cpp
  cli/run_setup.cpp
  live/controller.cpp
  live/live_picture.cpp
  live/pointer.cpp
  overlay/annotations.cpp
  overlay/controls.cpp
  overlay/cursor.cpp
  overlay/overlay.cpp
  overlay/overlay_input.cpp
  overlay/photographer.cpp
  overlay/plots.cpp
  viewer/panel.cpp
  viewer/viewer.cpp)
target_link_libraries(
  dynascope_app
  PUBLIC dynascope_render
  PRIVATE PkgConfig::imgui Fontconfig::Fontconfig glfw ${CMAKE_DL_LIBS})

add_library(
  dynascope_desktop STATIC
  desktop/desktop.cpp
  desktop/document.cpp
  desktop/equations_panel.cpp
  desktop/export_dialog.cpp
  desktop/exports.cpp
  desktop/gallery.cpp
  desktop/main_window.cpp
  desktop/menus.cpp
  desktop/metrics_panel.cpp
  desktop/parameter_editor.cpp
  desktop/parameters_panel.cpp
  desktop/plot.cpp
  desktop/settings_form.cpp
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
