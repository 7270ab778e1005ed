add_layer(validation FOLDERS ${CMAKE_CURRENT_SOURCE_DIR} PUBLIC dynascope_models dynascope_sweep)
