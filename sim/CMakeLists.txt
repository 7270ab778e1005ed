find_package(Boost REQUIRED)
find_package(fmt REQUIRED)
find_package(FastFloat REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(VTK REQUIRED COMPONENTS CommonCore CommonDataModel FiltersCore IOCore IOXML IOXMLParser)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(shapelib REQUIRED IMPORTED_TARGET GLOBAL shapelib)
pkg_check_modules(lzf REQUIRED IMPORTED_TARGET GLOBAL liblzf)

add_library(
  dynascope_sim STATIC
  core/film.cpp
  core/layers.cpp
  core/mesh.cpp
  core/outputs.cpp
  core/parameter.cpp
  core/probes.cpp
  core/ranges.cpp
  core/registry.cpp
  core/run.cpp
  core/scene.cpp
  core/scene_reader.cpp
  core/scene_writer.cpp
  core/series.cpp
  core/session.cpp
  core/session_history.cpp
  core/stroke.cpp
  core/timeline.cpp
  core/timing.cpp
  core/view.cpp
  io/axis_names.cpp
  io/cell_reader.cpp
  io/checkpoint.cpp
  io/columns.cpp
  io/feature_formats.cpp
  io/feature_reader.cpp
  io/feature_writer.cpp
  io/csv_writer.cpp
  io/curve_reader.cpp
  io/files.cpp
  io/folder_lock.cpp
  io/float_text.cpp
  io/frame_archive.cpp
  io/geojson_reader.cpp
  io/geojson_writer.cpp
  io/graphml_writer.cpp
  io/header_notes.cpp
  io/header_volume_reader.cpp
  io/isosurface_export.cpp
  io/las_reader.cpp
  io/legacy_vtk_writer.cpp
  io/mesh_reader.cpp
  io/mesh_writers.cpp
  io/node_reader.cpp
  io/node_writer.cpp
  io/outlines.cpp
  io/output_file.cpp
  io/pcd_reader.cpp
  io/peer.cpp
  io/png_files.cpp
  io/probe_files.cpp
  io/ply_reader.cpp
  io/results_writer.cpp
  io/run_folder.cpp
  io/shape_export.cpp
  io/shapefile_reader.cpp
  io/table_layout.cpp
  io/table_reader.cpp
  io/text.cpp
  io/tiff_reader.cpp
  io/vessel_reader.cpp
  io/vessel_table_reader.cpp
  io/vessel_vtp_reader.cpp
  io/video_writer.cpp
  io/volume_reader.cpp
  io/vti_reader.cpp
  io/vtk_files.cpp
  io/vtk_xml.cpp
  sweep/crew.cpp
  sweep/evidence.cpp
  sweep/findings.cpp
  sweep/folder.cpp
  sweep/plan.cpp
  sweep/search.cpp
  sweep/statistics.cpp
  analysis/benchmarks.cpp
  analysis/boost_peer.cpp
  analysis/charts.cpp
  analysis/graph_measures.cpp
  analysis/instruments.cpp
  analysis/measures.cpp
  analysis/picking.cpp
  analysis/probe_record.cpp
  analysis/spectra.cpp
  analysis/tracker.cpp
  angiogenesis/angiogenesis.cpp
  angiogenesis/benchmarks.cpp
  angiogenesis/coupled.cpp
  angiogenesis/coupled_benchmarks.cpp
  angiogenesis/coupled_metrics.cpp
  angiogenesis/coupled_parameters.cpp
  angiogenesis/first_vessels.cpp
  angiogenesis/flow_validation.cpp
  angiogenesis/graph_validation.cpp
  angiogenesis/laws.cpp
  angiogenesis/living_tissue.cpp
  angiogenesis/measured_vessels.cpp
  angiogenesis/parameters.cpp
  angiogenesis/schedule.cpp
  angiogenesis/tissue_validation.cpp
  angiogenesis/validation.cpp
  angiogenesis/vessel_graph.cpp
  fluid/advice.cpp
  fluid/benchmarks.cpp
  fluid/body.cpp
  fluid/domain.cpp
  fluid/fields.cpp
  fluid/flow.cpp
  fluid/load_history.cpp
  fluid/loads.cpp
  fluid/mesh_measures.cpp
  fluid/mover.cpp
  fluid/parameters.cpp
  fluid/pore_space.cpp
  fluid/porous.cpp
  fluid/published_cases.cpp
  fluid/references.cpp
  fluid/scales.cpp
  fluid/shapes.cpp
  fluid/skin.cpp
  fluid/smoke.cpp
  fluid/type.cpp
  fluid/validation.cpp
  geometry/benchmarks.cpp
  geometry/builder.cpp
  geometry/exported.cpp
  geometry/geometry.cpp
  geometry/parameters.cpp
  geometry/peer_problem.cpp
  geometry/point_source.cpp
  geometry/traced_lines.cpp
  geometry/validation.cpp
  granular/benchmarks.cpp
  granular/bulk_validation.cpp
  granular/contact_validation.cpp
  granular/containers.cpp
  granular/granular.cpp
  granular/parameters.cpp
  granular/pictures.cpp
  granular/plan.cpp
  granular/stock_shapes.cpp
  neural_gas/benchmarks.cpp
  neural_gas/neural_gas.cpp
  neural_gas/parameters.cpp
  neural_gas/pictures.cpp
  neural_gas/progress.cpp
  neural_gas/scan.cpp
  neural_gas/source.cpp
  neural_gas/trajectory.cpp
  neural_gas/validation.cpp
  reaction/benchmarks.cpp
  reaction/domain.cpp
  reaction/expression.cpp
  reaction/fractional_validation.cpp
  reaction/mask.cpp
  reaction/model.cpp
  reaction/parameters.cpp
  reaction/reaction.cpp
  reaction/ready_file.cpp
  reaction/ready_formula.cpp
  reaction/ready_generator.cpp
  reaction/ready_scene.cpp
  reaction/solver_inputs.cpp
  reaction/space_time.cpp
  reaction/tokens.cpp
  reaction/type.cpp
  reaction/validation.cpp)
precompile_headers(dynascope_sim)
target_compile_definitions(dynascope_sim PUBLIC DYNASCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(
  dynascope_sim
  PUBLIC dynascope_kernels fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE Boost::headers
          FastFloat::fast_float
          tomlplusplus::tomlplusplus
          HDF5::HDF5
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
          PkgConfig::shapelib
          PkgConfig::xxhash)

file(GLOB_RECURSE presets CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/assets/presets/*.toml")
embed_files(dynascope_sim preset_files "${PROJECT_SOURCE_DIR}/assets/presets" ${presets})
