find_package(GTest REQUIRED)
include(GoogleTest)

set(limit 600)
if(DYNASCOPE_SANITIZER)
  set(limit 6000)
endif()

function(add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES;PROPERTIES")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE ${test_LIBRARIES} GTest::gtest_main GTest::gmock)
  build_by_folder(${name})
  # Tests spend their time in the libraries, so their own code is compiled quickly.
  target_compile_options(${name} PRIVATE -O1)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT ${limit} ${test_PROPERTIES})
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
pkg_check_modules(qhull REQUIRED IMPORTED_TARGET qhull_r)
add_executable(qhull_peer peers/qhull_peer.cpp)
target_link_libraries(qhull_peer PRIVATE PkgConfig::qhull)

add_library(test_support STATIC support/files.cpp support/point_files.cpp)
target_compile_definitions(test_support PRIVATE DYNASCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC dynascope_models)
add_dependencies(test_support dynascope)

file(GLOB window_sources CONFIGURE_DEPENDS app/desktop*_test.cpp app/tutorials_test.cpp app/viewer_test.cpp)
file(GLOB fuzz_sources CONFIGURE_DEPENDS sim/*_fuzz_test.cpp)
file(GLOB_RECURSE product_sources CONFIGURE_DEPENDS *_test.cpp)
list(REMOVE_ITEM product_sources ${kernel_sources} ${window_sources} ${fuzz_sources})
add_test_program(
  product_tests
  SOURCES ${product_sources}
  LIBRARIES test_support dynascope_registry dynascope_benchmarks VTK::CommonCore VTK::CommonDataModel VTK::IOLegacy VTK::IOXML
            TIFF::TIFF ZLIB::ZLIB)
# One window at a time can have the keyboard.
add_test_program(window_tests SOURCES ${window_sources} app/toy/fireflies.cpp support/plain_fork.cpp
                 LIBRARIES test_support dynascope_registry dynascope_desktop Qt6::Test PROPERTIES RESOURCE_LOCK display)

if(TARGET dynascope_python)
  target_compile_definitions(window_tests PRIVATE DYNASCOPE_PYTHON="${DYNASCOPE_PYTHON_PROGRAM}")
  file(GLOB python_tests CONFIGURE_DEPENDS python/test_*.py)
  foreach(file IN LISTS python_tests)
    cmake_path(GET file STEM name)
    add_test(NAME Python.${name} COMMAND "${DYNASCOPE_PYTHON_PROGRAM}" -B -m pytest -q -rs "${file}")
    set_tests_properties(Python.${name} PROPERTIES TIMEOUT ${limit} ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python")
  endforeach()
  set_tests_properties(Python.test_interpreter PROPERTIES RESOURCE_LOCK display) # it opens a window
  add_executable(example_decay "${PROJECT_SOURCE_DIR}/examples/cpp/decay.cpp")
  target_link_libraries(example_decay PRIVATE dynascope_library dynascope_options)
  add_test(NAME Library.TheExampleMatchesTheExactDecay COMMAND example_decay)
endif()

# The window tests run in a locale with a decimal comma.
if(EXISTS /usr/share/i18n/locales/de_DE AND NOT EXISTS "${PROJECT_BINARY_DIR}/locales/de_DE.UTF-8")
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/locales")
  execute_process(COMMAND localedef -i de_DE -f UTF-8 "${PROJECT_BINARY_DIR}/locales/de_DE.UTF-8")
endif()

if(NOT DYNASCOPE_EXTRA_TESTS)
  return()
endif()
pkg_check_modules(gmp REQUIRED IMPORTED_TARGET gmp mpfr)
add_executable(cgal_peer peers/cgal_peer.cpp)
target_compile_options(cgal_peer PRIVATE -O3 -frounding-math)
target_link_libraries(cgal_peer PRIVATE PkgConfig::gmp)
add_dependencies(product_tests cgal_peer)

# The parsers of formulas and the readers of files are built a second time, with sanitizers, to be fuzzed.
set(sanitized
    kernels/reaction/discretise.cpp
    kernels/reaction/graph.cpp
    kernels/reaction/program.cpp
    sim/formats/table/axis_names.cpp
    sim/formats/table/cell_reader.cpp
    sim/formats/table/column_roles.cpp
    sim/formats/table/columns.cpp
    sim/formats/points/feature_formats.cpp
    sim/formats/points/feature_reader.cpp
    sim/formats/table/float_text.cpp
    sim/formats/points/geojson_reader.cpp
    sim/formats/table/header_notes.cpp
    sim/formats/points/las_reader.cpp
    sim/formats/mesh/aerofoil_reader.cpp
    sim/formats/mesh/assembly.cpp
    sim/formats/mesh/importer_client.cpp
    sim/formats/mesh/mesh_reader.cpp
    sim/formats/mesh/off_reader.cpp
    sim/formats/volume/metaimage_reader.cpp
    sim/formats/points/node_reader.cpp
    sim/formats/volume/nrrd_reader.cpp
    sim/formats/npy_file.cpp
    sim/formats/points/outlines.cpp
    sim/formats/points/pcd_reader.cpp
    sim/formats/points/ply_reader.cpp
    sim/formats/points/shapefile_reader.cpp
    sim/formats/table/table_layout.cpp
    sim/formats/points/table_reader.cpp
    sim/base/text.cpp
    sim/formats/volume/volume_axes.cpp
    sim/formats/volume/voxel_decoder.cpp
    sim/models/reaction/expression.cpp
    sim/models/reaction/model.cpp
    sim/models/reaction/ready_formula.cpp
    sim/models/reaction/tokens.cpp)
list(TRANSFORM sanitized PREPEND "${PROJECT_SOURCE_DIR}/")
add_library(sanitized_parsers OBJECT ${sanitized})
build_by_folder(sanitized_parsers)
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
target_compile_options(sanitized_parsers PRIVATE -O0 -D_GLIBCXX_ASSERTIONS ${sanitizers})
# At a fixed address, because a wide randomisation of addresses can collide with the sanitizer's own.
target_link_options(sanitized_parsers INTERFACE ${sanitizers} -no-pie)
# The libraries' units, a folder each, hold the same functions. These come first, and win.
target_link_options(sanitized_parsers INTERFACE LINKER:--allow-multiple-definition)
target_link_libraries(sanitized_parsers PUBLIC dynascope_models PRIVATE FastFloat::fast_float PkgConfig::lzf
                      PkgConfig::shapelib ZLIB::ZLIB)
set_target_properties(sanitized_parsers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test_program(fuzz_tests SOURCES ${fuzz_sources} LIBRARIES sanitized_parsers test_support dynascope_registry)
