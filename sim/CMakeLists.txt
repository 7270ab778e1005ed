find_package(Boost REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(FastFloat REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_library(TEEM_LIBRARY teem REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(VTK REQUIRED COMPONENTS CommonCore CommonDataModel FiltersCore FiltersGeometry IOCore IOLegacy IOXML
             IOXMLParser)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(shapelib REQUIRED IMPORTED_TARGET GLOBAL shapelib)
pkg_check_modules(proj REQUIRED IMPORTED_TARGET proj)
pkg_check_modules(udunits REQUIRED IMPORTED_TARGET udunits)
pkg_check_modules(muparser REQUIRED IMPORTED_TARGET muparser)
pkg_check_modules(lzf REQUIRED IMPORTED_TARGET GLOBAL liblzf)

add_layer(base FOLDERS base PUBLIC dynascope_kernels fmt::fmt
          PRIVATE FastFloat::fast_float ICU::uc PkgConfig::muparser PkgConfig::udunits PkgConfig::xxhash)
target_compile_definitions(dynascope_base PUBLIC DYNASCOPE_VERSION="${PROJECT_VERSION}")
add_layer(
  formats FOLDERS formats PUBLIC dynascope_base
  PRIVATE FastFloat::fast_float nlohmann_json::nlohmann_json PNG::PNG TIFF::TIFF ZLIB::ZLIB VTK::CommonCore
          VTK::CommonDataModel VTK::IOCore VTK::IOXML VTK::IOXMLParser PkgConfig::lzf PkgConfig::proj
          PkgConfig::shapelib ${TEEM_LIBRARY})
add_layer(scene FOLDERS scene PUBLIC dynascope_formats PRIVATE tomlplusplus::tomlplusplus)
add_layer(engine FOLDERS engine PUBLIC dynascope_scene PRIVATE HDF5::HDF5 PkgConfig::xxhash)
add_layer(analysis FOLDERS analysis PUBLIC dynascope_engine PRIVATE Boost::headers)
add_layer(results FOLDERS results PUBLIC dynascope_analysis nlohmann_json::nlohmann_json
          PRIVATE VTK::CommonCore VTK::CommonDataModel VTK::FiltersCore)
add_layer(session FOLDERS session PUBLIC dynascope_analysis)
add_layer(sweep FOLDERS sweep PUBLIC dynascope_results)
add_layer(script FOLDERS script PUBLIC dynascope_results)
add_layer(functions FOLDERS functions PUBLIC dynascope_script)

file(GLOB models LIST_DIRECTORIES true CONFIGURE_DEPENDS models/*)
list(FILTER models EXCLUDE REGEX "\\.cpp$")
add_layer(models FOLDERS ${models} PUBLIC dynascope_analysis
          PRIVATE Eigen3::Eigen VTK::CommonCore VTK::CommonDataModel VTK::IOCore VTK::IOXML VTK::IOXMLParser)
# The classic and the coupled forms have types of the same names.
set_source_files_properties(models/angiogenesis/angiogenesis.cpp models/angiogenesis/parameters.cpp
                            PROPERTIES UNITY_GROUP classic_angiogenesis)

# Nothing calls the file that registers the models, so it is linked as an object: an archive's would be left out.
add_library(dynascope_registry OBJECT models/models.cpp)
target_link_libraries(dynascope_registry PUBLIC dynascope_models)
file(GLOB_RECURSE presets CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/assets/presets/*.toml")
embed_files(dynascope_registry preset_files "${PROJECT_SOURCE_DIR}/assets/presets" ${presets})

# The readers that need a large library are a program of their own, which lies beside the main one.
find_package(assimp REQUIRED)
find_package(EXPAT REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
find_path(OCCT_INCLUDE_DIR STEPCAFControl_Reader.hxx PATH_SUFFIXES opencascade REQUIRED)
get_target_property(format_sources dynascope_formats SOURCES)
file(GLOB importer_sources CONFIGURE_DEPENDS formats/mesh/importer/*.cpp)
list(REMOVE_ITEM format_sources ${importer_sources})
set_target_properties(dynascope_formats PROPERTIES SOURCES "${format_sources}")
add_executable(dynascope-import ${importer_sources})
build_by_folder(dynascope-import)
# Not dynascope_options: a sanitizer cannot work within this program's limits on memory and files.
target_compile_options(dynascope-import PRIVATE -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off
                                                $<$<BOOL:${DYNASCOPE_WERROR}>:-Werror>)
target_include_directories(dynascope-import PRIVATE "${PROJECT_SOURCE_DIR}")
target_include_directories(dynascope-import SYSTEM PRIVATE "${OCCT_INCLUDE_DIR}")
target_link_libraries(dynascope-import PRIVATE assimp::assimp EXPAT::EXPAT PkgConfig::libzip VTK::FiltersCore
                                               VTK::FiltersGeometry VTK::IOLegacy)
# From Open CASCADE 7.8, TKDESTEP holds all three of the last.
foreach(toolkit TKernel TKMath TKBRep TKTopAlgo TKMesh TKCDF TKLCAF TKXCAF TKXSBase TKSTEP TKSTEPBase TKXDESTEP)
  string(REGEX REPLACE ".*STEP.*" TKDESTEP newer ${toolkit})
  find_library(OCCT_${toolkit} NAMES ${toolkit} ${newer} REQUIRED)
  target_link_libraries(dynascope-import PRIVATE "${OCCT_${toolkit}}")
endforeach()
add_dependencies(dynascope_registry dynascope-import)
