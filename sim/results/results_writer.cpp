#include "sim/results/results_writer.h"

#include <fmt/format.h>

#include <fstream>
#include <regex>

#include "kernels/comm/communicator.h"
#include "sim/base/text.h"
#include "sim/engine/output_arrays.h"
#include "sim/formats/vtk/vtk_files.h"
#include "sim/scene/manifest.h"

namespace dynascope {

ResultsWriter::ResultsWriter(Backend backend, Path folder, Index first_step, Transfer transfer)
    : pool_(std::make_shared<ArrayPool>(transfer == Transfer::SecondStream ? backend : Backend::Cpu)),
      folder_(std::move(folder)) {
  const std::regex pattern(R"x(timestep="([^"]+)" part="(\d{1,3})" name="(\w+)" file="(\w+_(\d{9,18})\.p?vt[ipu])")x");
  std::ifstream earlier(folder_ / "results.pvd");
  for (std::string line; std::getline(earlier, line);) {
    std::smatch found;
    if (line.size() > 1000 || !std::regex_search(line, found, pattern)) continue;
    const Entry entry{std::stoll(found[5]), parse_number(found.str(1)).value_or(0), std::stoi(found[2]), found[3],
                      found[4]};
    if (entry.step < first_step) entries_.push_back(entry);
  }
}

void ResultsWriter::add(Run& run) {
  finish();
  const Index step = run.clock().step;
  if (!entries_.empty() && entries_.back().step == step) return;
  const SimulationType& type = *run.scene().type;
  const VtkMetadata stamp{run.clock().time(), type.time_unit, type.length_unit};
  Simulation& simulation = run.simulation();
  std::vector<std::function<void()>> writes;
  const auto claim = [&](const std::string& name) {
    return is_root_rank(run.executor()) ? claim_file(folder_, name) : folder_ / name;
  };
  const auto next_path = [&](const std::string& name, const char* extension) {
    const int part = !entries_.empty() && entries_.back().step == step ? entries_.back().part + 1 : 0;
    entries_.push_back({step, stamp.time, part, name, fmt::format("{}_{:09}.{}", name, step, extension)});
    return claim(entries_.back().file);
  };

  const auto has_field = [&](const Output& output) {
    return output.is_field() && simulation.offers(output.quantity.name);
  };
  std::vector<std::function<void()>> piece_writes;
  Communicator* communicator = run.executor().communicator();
  const char* extension = communicator != nullptr ? "pvti" : "vti";
  const auto add_fields = [&](const std::string& stem, const Path& path, std::optional<int> block) {
    GridShape grid;
    Slab piece;
    std::vector<NamedArray> fields;
    for (const Output& output : type.outputs) {
      if (!has_field(output)) continue;
      const OutputArrays field = arrays_of(run, output, *pool_, block);
      grid = field.grid;
      piece = field.piece;
      fields.push_back(field.arrays[0]);
    }
    if (communicator == nullptr) return writes.push_back([=] { write_vti(path, stamp, grid, fields); });
    const auto name_of = [&](std::size_t rank) { return fmt::format("{}_rank{}_{:09}.vti", stem, rank, step); };
    // Before they meet, so that no rank writes a piece that is not yet on record.
    for (int rank = 0; rank < communicator->size(); ++rank) claim(name_of(rank));
    std::vector<std::pair<Slab, std::string>> pieces;
    for (const Slab& each : communicator->all_gather(piece)) pieces.emplace_back(each, name_of(pieces.size()));
    piece_writes.emplace_back(
        [=, own = folder_ / pieces[communicator->rank()].second] { write_vti_piece(own, stamp, grid, piece, fields); });
    writes.emplace_back([=] { write_pvti(path, stamp, grid, fields, pieces); });
  };
  if (std::ranges::any_of(type.outputs, has_field)) add_fields("fields", next_path("fields", extension), {});
  std::vector<std::vector<std::string>> block_files(simulation.blocks());
  for (int block = 0; block < simulation.blocks(); ++block) {
    const std::string stem = fmt::format("block{}", block);
    const std::string file = fmt::format("{}_{:09}.{}", stem, step, extension);
    add_fields(stem, claim(file), block);
    // A multi-block file cannot name one that is in pieces.
    for (int rank = 0; communicator != nullptr && rank < communicator->size(); ++rank)
      block_files[block].push_back(fmt::format("{}_rank{}_{:09}.vti", stem, rank, step));
    if (communicator == nullptr) block_files[block].push_back(file);
  }
  if (!block_files.empty())
    writes.emplace_back([=, path = claim(fmt::format("blocks_{:09}.vtm", step))] { write_vtm(path, block_files); });

  for (const Output& output : type.outputs) {
    const std::string& name = output.quantity.name;
    if (output.is_field() || !output.is_written || !simulation.offers(name)) continue;
    const Path path = next_path(name, output.type == Output::Type::SpaceTime ? "vti" : "vtp");
    if (output.type == Output::Type::SpaceTime) {
      writes.emplace_back([=, held = arrays_of(run, output, *pool_)] {
        write_vti(path, stamp, held.grid, held.arrays, held.interval);
      });
      continue;
    }
    if (output.type == Output::Type::Surface) {
      writes.emplace_back([=, features = simulation.features(name)] { write_features_vtp(path, stamp, features); });
      continue;
    }
    if (output.type == Output::Type::Mesh) {
      writes.emplace_back([=, mesh = simulation.mesh(name)] { write_mesh_vtp(path, stamp, *mesh); });
      continue;
    }
    writes.emplace_back(
        [=, held = arrays_of(run, output, *pool_)] { write_network_vtp(path, stamp, held.grid.origin, held.arrays); });
  }
  in_flight_ = std::async(std::launch::async, [this, writes = std::move(writes), piece_writes = std::move(piece_writes),
                                               is_root = is_root_rank(run.executor())] {
    for (const auto& write : piece_writes) write();
    if (!is_root) return;
    for (const auto& write : writes) write();
    write_collection();
  });
}

void ResultsWriter::finish() {
  if (in_flight_.valid()) in_flight_.get();
}

void ResultsWriter::write_collection() const {
  std::string text = "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n  <Collection>\n";
  for (const Entry& entry : entries_) {
    text += fmt::format("    <DataSet timestep=\"{}\" part=\"{}\" name=\"{}\" file=\"{}\"/>\n", entry.time, entry.part,
                        entry.name, entry.file);
  }
  write_file(claim_file(folder_, "results.pvd"), text + "  </Collection>\n</VTKFile>\n");
}

}  // namespace dynascope
