find_package(glm REQUIRED)
pkg_check_modules(epoxy REQUIRED IMPORTED_TARGET epoxy)

add_layer(render FOLDERS ${CMAKE_CURRENT_SOURCE_DIR} PUBLIC dynascope_session glm::glm PkgConfig::epoxy)
target_compile_definitions(dynascope_render PUBLIC EGL_NO_X11)

file(GLOB shaders CONFIGURE_DEPENDS shaders/*.glsl)
embed_files(dynascope_render shader_files "${CMAKE_CURRENT_SOURCE_DIR}/shaders" ${shaders})
