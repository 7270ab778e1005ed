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

file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*_test.cpp)
add_test_program(kernel_tests SOURCES ${kernel_sources} LIBRARIES dynascope_kernels)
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

file(GLOB window_sources CONFIGURE_DEPENDS app/desktop*_test.cpp app/tutorials_test.cpp app/viewer_test.cpp)
file(GLOB fuzz_sources CONFIGURE_DEPENDS sim/*_fuzz_test.cpp)
file(GLOB_RECURSE product_sources CONFIGURE_DEPENDS *_test.cpp)
list(REMOVE_ITEM product_sources ${kernel_sources} ${window_sources} ${fuzz_sources})
add_test_program(
  product_tests
  SOURCES ${product_sources}
  LIBRARIES test_support dynascope_app VTK::CommonCore VTK::CommonDataModel VTK::IOLegacy VTK::IOXML
            TIFF::TIFF ZLIB::ZLIB)
precompile_headers(product_tests <gmock/gmock.h> <random>)
add_test_program(window_tests SOURCES ${window_sources} support/plain_fork.cpp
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
    sim/io/column_roles.cpp
    sim/io/columns.cpp
    sim/io/feature_formats.cpp
    sim/io/feature_reader.cpp
    sim/io/float_text.cpp
    sim/io/geojson_reader.cpp
    sim/io/header_notes.cpp
    sim/io/las_reader.cpp
    sim/io/mesh_reader.cpp
    sim/io/metaimage_reader.cpp
    sim/io/node_reader.cpp
    sim/io/nrrd_reader.cpp
    sim/io/outlines.cpp
    sim/io/pcd_reader.cpp
    sim/io/ply_reader.cpp
    sim/io/shapefile_reader.cpp
    sim/io/table_layout.cpp
    sim/io/table_reader.cpp
    sim/io/text.cpp
    sim/io/volume_axes.cpp
    sim/io/voxel_decoder.cpp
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
add_test_program(fuzz_tests SOURCES ${fuzz_sources} LIBRARIES sanitized_parsers test_support)
