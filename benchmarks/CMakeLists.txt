find_package(Qt6 REQUIRED COMPONENTS Gui)
add_layer(benchmarks FOLDERS ${CMAKE_CURRENT_SOURCE_DIR} PUBLIC dynascope_validation dynascope_app PRIVATE Qt6::Gui)
