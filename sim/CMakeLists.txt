find_package(Boost REQUIRED)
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
find_package(VTK REQUIRED COMPONENTS CommonCore CommonDataModel FiltersCore IOCore IOXML IOXMLParser)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(shapelib REQUIRED IMPORTED_TARGET GLOBAL shapelib)
pkg_check_modules(proj REQUIRED IMPORTED_TARGET proj)
pkg_check_modules(udunits REQUIRED IMPORTED_TARGET udunits)
pkg_check_modules(lzf REQUIRED IMPORTED_TARGET GLOBAL liblzf)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(dynascope_sim STATIC ${sources})
precompile_headers(dynascope_sim)
target_compile_definitions(dynascope_sim PUBLIC DYNASCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(
  dynascope_sim
  PUBLIC dynascope_kernels fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE Boost::headers
          FastFloat::fast_float
          tomlplusplus::tomlplusplus
          HDF5::HDF5
          ICU::uc
          PNG::PNG
          TIFF::TIFF
          ZLIB::ZLIB
          VTK::CommonCore
          VTK::CommonDataModel
          VTK::FiltersCore
          VTK::IOCore
          VTK::IOXML
          VTK::IOXMLParser
          PkgConfig::lzf
          PkgConfig::proj
          PkgConfig::shapelib
          PkgConfig::udunits
          PkgConfig::xxhash
          ${TEEM_LIBRARY})

file(GLOB_RECURSE presets CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/assets/presets/*.toml")
embed_files(dynascope_sim preset_files "${PROJECT_SOURCE_DIR}/assets/presets" ${presets})
