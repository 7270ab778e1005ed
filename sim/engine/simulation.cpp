#include "sim/engine/simulation.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "kernels/core/buffer.h"

namespace dynascope {
namespace {

// Holds a copy of each entry that it reads. It then writes those into the entries that have the same name and length
// or, in a table of objects, into the rows that have the same name.
class StateByName : public StateVisitor {
 public:
  explicit StateByName(Executor& executor) : executor_(executor) {}

  void start_writing() { is_writing_ = true; }
  [[nodiscard]] bool overwrites() const override { return is_writing_; }
  void visit(const StateEntry& entry) override { is_writing_ ? write(entry) : read(entry); }

 private:
  struct Copy {
    Index count;
    std::vector<char> on_host;
    Buffer<char> on_device;
    std::map<std::string, std::size_t> rows;
  };

  static std::span<char> own_bytes(const StateEntry& entry) {
    const auto [first, past] = entry.own.value_or(std::pair<Index, Index>(0, entry.count));
    const std::size_t size = element_bytes(entry.element);
    return {static_cast<char*>(entry.data) + first * size, (past - first) * size};
  }

  void read(const StateEntry& entry) {
    const std::span<char> bytes = own_bytes(entry);
    Copy copy{entry.count, {}, Buffer<char>(executor_, entry.on_host ? 0 : std::ssize(bytes))};
    if (entry.on_host) {
      copy.on_host.assign(bytes.begin(), bytes.end());
    } else {
      executor_.copy(copy.on_device.data(), bytes.data(), bytes.size());
    }
    for (const std::string& row : entry.rows) copy.rows.emplace(row, copy.rows.size());
    copies_.emplace(entry.name, std::move(copy));
  }

  void write(const StateEntry& entry) {
    const auto found = copies_.find(entry.name);
    if (found == copies_.end()) return;
    const Copy& copy = found->second;
    const std::span<char> bytes = own_bytes(entry);
    for (std::size_t i = 0; i < entry.rows.size(); ++i) {
      const std::size_t size = bytes.size() / entry.rows.size();
      if (const auto row = copy.rows.find(entry.rows[i]); row != copy.rows.end())
        std::memcpy(&bytes[i * size], &copy.on_host[row->second * size], size);
    }
    if (!entry.rows.empty() || copy.count != entry.count) return;
    if (entry.on_host) {
      std::ranges::copy(copy.on_host, bytes.begin());
    } else {
      executor_.copy(bytes.data(), copy.on_device.data(), bytes.size());
    }
  }

  Executor& executor_;
  std::map<std::string, Copy> copies_;
  bool is_writing_ = false;
};

}  // namespace

std::vector<Index> shape_of_grid(Int3 points) {
  std::vector<Index> shape = {points.z, points.y, points.x};
  while (shape.size() > 1 && shape[0] == 1) shape.erase(shape.begin());
  return shape;
}

Writable writable_field(const std::string& name, Int3 points, bool is_vector) {
  constexpr std::array kAxes = {"x", "y, x", "z, y, x", "x, component", "y, x, component", "z, y, x, component"};
  Writable field{name, shape_of_grid(points)};
  field.axes = kAxes.at(field.shape.size() + (is_vector ? 2 : -1));
  field.is_in_plane = is_vector && points.z == 1;
  if (is_vector) field.shape.push_back(3);
  return field;
}

std::shared_ptr<const Mesh> Simulation::mesh(const std::string& name) {
  const auto all = std::make_shared<Mesh>();
  for (const PlacedMesh& part : meshes(name)) {
    Mesh placed = part.mesh->clone();
    placed.place(part.pose);
    all->append(placed);
  }
  return all;
}

void Simulation::take_over(Executor& executor, Simulation& previous) {
  StateByName state(executor);
  previous.list_state(state);
  clock_ = previous.clock_;
  state.start_writing();
  list_state(state);
  executor.wait();
}

}  // namespace dynascope
