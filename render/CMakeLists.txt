find_package(glm REQUIRED)
pkg_check_modules(epoxy REQUIRED IMPORTED_TARGET epoxy)

add_library(
  dynascope_render STATIC
  camera.cpp
  colour_map.cpp
  egl_context.cpp
  field_layers.cpp
  frame.cpp
  gl.cpp
  paint.cpp
  renderer.cpp
  slot.cpp
  solid_layers.cpp
  surface_layers.cpp)
target_compile_definitions(dynascope_render PUBLIC EGL_NO_X11)
target_link_libraries(dynascope_render PUBLIC dynascope_sim glm::glm PkgConfig::epoxy)

file(GLOB shaders CONFIGURE_DEPENDS shaders/*.glsl)
embed_files(dynascope_render shader_files "${CMAKE_CURRENT_SOURCE_DIR}/shaders" ${shaders})
