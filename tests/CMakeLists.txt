find_package(GTest REQUIRED)
include(GoogleTest)

set(limit 600)
if(DYNASCOPE_SANITIZER)
  set(limit 6000)
endif()

function(add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE ${test_LIBRARIES} GTest::gtest_main GTest::gmock)
  # Tests spend their time in the libraries, so their own code is compiled quickly.
  target_compile_options(${name} PRIVATE -O1)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT ${limit})
endfunction()

add_test_program(kernel_tests SOURCES kernels/analysis_test.cpp kernels/angiogenesis_test.cpp kernels/core_test.cpp
                 kernels/elementary_test.cpp
                 kernels/fluid_test.cpp kernels/geometry_test.cpp kernels/granular_test.cpp kernels/neural_gas_test.cpp
                 kernels/vasculature_test.cpp                  LIBRARIES dynascope_kernels)
if(DYNASCOPE_KERNELS_ONLY)
  return()
endif()

find_package(VTK REQUIRED COMPONENTS CommonCore CommonDataModel IOLegacy IOXML)
find_package(FastFloat REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Test)

# Peers are programs of their own, so their licences do not reach the product.
pkg_check_modules(gmp REQUIRED IMPORTED_TARGET gmp mpfr)
pkg_check_modules(qhull REQUIRED IMPORTED_TARGET qhull_r)
foreach(peer cgal qhull)
  add_executable(${peer}_peer peers/${peer}_peer.cpp)
endforeach()
target_compile_options(cgal_peer PRIVATE -O3 -frounding-math)
target_link_libraries(cgal_peer PRIVATE PkgConfig::gmp)
target_link_libraries(qhull_peer PRIVATE PkgConfig::qhull)

add_library(test_support STATIC support/files.cpp support/point_files.cpp)
target_compile_definitions(test_support PRIVATE DYNASCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC dynascope_sim)
add_dependencies(test_support dynascope cgal_peer)

add_test_program(
  product_tests
  SOURCES app/cli_test.cpp
          app/cluster_test.cpp
          app/publishing_test.cpp
          contract/contract_test.cpp
          contract/export_test.cpp
          contract/promises_test.cpp
          render/figure_test.cpp
          render/render_test.cpp
          sim/angiogenesis_test.cpp
          sim/checkpoint_test.cpp
          sim/coupled_test.cpp
          sim/feature_reader_test.cpp
          sim/feature_writer_test.cpp
          sim/fluid_test.cpp
          sim/geometry_data_test.cpp
          sim/geometry_test.cpp
          sim/granular_test.cpp
          sim/measuring_test.cpp
          sim/mesh_reader_test.cpp
          sim/neural_gas_test.cpp
          sim/porous_test.cpp
          sim/reaction_evaluators_test.cpp
          sim/reaction_language_test.cpp
          sim/reaction_ready_test.cpp
          sim/reaction_test.cpp
          sim/scene_test.cpp
          sim/session_test.cpp
          sim/stroke_test.cpp
          sim/sweep_test.cpp
          sim/timeline_test.cpp
          sim/vessel_reader_test.cpp
          sim/volume_reader_test.cpp
  LIBRARIES test_support dynascope_app VTK::CommonCore VTK::CommonDataModel VTK::IOLegacy VTK::IOXML
            TIFF::TIFF ZLIB::ZLIB)
precompile_headers(product_tests <gmock/gmock.h> <random>)
add_test_program(window_tests SOURCES app/desktop_test.cpp app/desktop_geometry_test.cpp app/desktop_input_test.cpp
                 app/desktop_measuring_test.cpp app/desktop_reaction_test.cpp app/desktop_sweep_test.cpp
                 app/tutorials_test.cpp app/viewer_test.cpp support/plain_fork.cpp
                 LIBRARIES test_support dynascope_desktop Qt6::Test)

# The window tests run in a locale with a decimal comma.
if(EXISTS /usr/share/i18n/locales/de_DE AND NOT EXISTS "${PROJECT_BINARY_DIR}/locales/de_DE.UTF-8")
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/locales")
  execute_process(COMMAND localedef -i de_DE -f UTF-8 "${PROJECT_BINARY_DIR}/locales/de_DE.UTF-8")
endif()

if(DYNASCOPE_SANITIZER)
  return()
endif()
# The parsers of formulas and the readers of files are built a second time, with sanitizers, to be fuzzed.
set(sanitized
    kernels/reaction/discretise.cpp
    kernels/reaction/graph.cpp
    kernels/reaction/program.cpp
    sim/io/axis_names.cpp
    sim/io/cell_reader.cpp
    sim/io/columns.cpp
    sim/io/feature_formats.cpp
    sim/io/feature_reader.cpp
    sim/io/float_text.cpp
    sim/io/geojson_reader.cpp
    sim/io/header_notes.cpp
    sim/io/header_volume_reader.cpp
    sim/io/las_reader.cpp
    sim/io/mesh_reader.cpp
    sim/io/node_reader.cpp
    sim/io/outlines.cpp
    sim/io/pcd_reader.cpp
    sim/io/ply_reader.cpp
    sim/io/shapefile_reader.cpp
    sim/io/table_layout.cpp
    sim/io/table_reader.cpp
    sim/io/text.cpp
    sim/reaction/expression.cpp
    sim/reaction/model.cpp
    sim/reaction/ready_formula.cpp
    sim/reaction/tokens.cpp)
list(TRANSFORM sanitized PREPEND "${PROJECT_SOURCE_DIR}/")
add_library(sanitized_parsers OBJECT ${sanitized})
precompile_headers(sanitized_parsers)
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
target_compile_options(sanitized_parsers PRIVATE -O0 -D_GLIBCXX_ASSERTIONS ${sanitizers})
# At a fixed address, because a wide randomisation of addresses can collide with the sanitizer's own.
target_link_options(sanitized_parsers INTERFACE ${sanitizers} -no-pie)
target_link_libraries(sanitized_parsers PUBLIC dynascope_sim PRIVATE FastFloat::fast_float PkgConfig::lzf
                      PkgConfig::shapelib ZLIB::ZLIB)
set_target_properties(sanitized_parsers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test_program(fuzz_tests SOURCES sim/formula_fuzz_test.cpp sim/reader_fuzz_test.cpp
                 LIBRARIES sanitized_parsers test_support)
