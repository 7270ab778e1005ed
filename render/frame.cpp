#include "render/frame.h"

#include <atomic>

#include "kernels/core/launch.h"

namespace dynascope {

FrameSet::FrameSet(const DisplayPath& path) {
  if (path.kind == DisplayPath::Kind::Interop) mapping_ = std::make_unique<Executor>(Backend::Cuda);
}

FrameSet::~FrameSet() {
  if (mapping_) Slot::unmap(mapped_, mapping_->stream());
}

void FrameSet::lend() {
  complete_ = false;
  unused_ = std::exchange(slots_, {});
  if (!mapping_) return;
  std::vector<Slot*> all;
  for (const auto& [key, slot] : unused_) {
    slot->prepare();
    all.push_back(slot.get());
  }
  // Mapping is slow, and costs the same for one slot as for all.
  Slot::map(all, mapping_->stream());
  mapped_ = std::move(all);
}

Slot& FrameSet::slot(const std::string& key) {
  if (auto reused = unused_.extract(key)) slots_.insert(std::move(reused));
  std::unique_ptr<Slot>& found = slots_[key];
  if (!found) found = std::make_unique<Slot>(mapping_ != nullptr);
  return *found;
}

const Slot* FrameSet::add_bytes(Executor& executor, const std::string& key, const void* data, std::size_t bytes) {
  Slot& target = slot(key);
  complete_ &= target.write_bytes(executor, data, bytes);
  return &target;
}

void FrameSet::add_field(Run& run, const std::string& name, bool as_vector) {
  std::map<std::string, FrameField>& fields = as_vector ? frame_.vectors : frame_.scalars;
  if (fields.contains(name) || !run.simulation().offers(name)) return;
  const FieldView view = run.simulation().field(name);
  Slot& target = slot(name + (as_vector ? " vectors" : ""));
  complete_ &= target.write_field(run.executor(), view, as_vector ? 4 : 1);
  fields[name] = {view.grid, reduce(run.executor(), cell_count(view.grid.points), GatherStatistics{view.samples}),
                  &target};
}

void FrameSet::add_network(Run& run, const Output& output, const Quantity* attribute) {
  Executor& executor = run.executor();
  const std::string& name = output.quantity.name;
  const NetworkView view = run.simulation().network(name);
  if (!frame_.networks.contains(name)) {
    frame_.networks[name] = {view.origin, view.segments,
                             add_bytes(executor, name + " balls", view.balls, view.nodes * sizeof(Ball)),
                             add_bytes(executor, name + " parents", view.parents, view.nodes * sizeof(std::int32_t)),
                             add_bytes(executor, name + " ends", view.ends, view.segments * sizeof(Segment))};
  }
  if (attribute == nullptr) return;
  const auto* values = static_cast<const float*>(view.attributes[attribute - output.attributes.data()]);
  frame_.networks[name].attributes[attribute->name] = {
      reduce(executor, view.nodes, GatherStatistics{{values, 1}}),
      add_bytes(executor, name + "." + attribute->name, values, view.nodes * sizeof(float))};
}

void FrameSet::fill(Run& run, const std::vector<Layer>& layers) {
  static std::atomic<Index> serials = 0;  // shared, because a renderer sees the frames of several sets
  // The slots are ours only once OpenGL has finished with them, which the mapping stream waits for.
  if (mapping_) mapping_->wait();
  const SimulationType& type = *run.scene().type;
  frame_ = {&type, ++serials, run.simulation().bounds(), run.clock()};
  complete_ = true;
  for (const Layer& layer : layers) {
    const std::string& source = layer.settings.word("source");
    const Output* output = type.find_output(source);
    if (!layer.settings.flag("visible") || output == nullptr || !run.simulation().offers(source)) continue;
    const Quantity* colour = colouring(type, layer);
    if (output->type == Output::Type::Mesh) {
      frame_.meshes[source] = run.simulation().mesh(source);
    } else if (output->type == Output::Type::Network) {
      add_network(run, *output, colour);
    } else {
      add_field(run, source, layer.type == "streamlines");
      if (colour != nullptr && colour != &output->quantity) add_field(run, colour->name, false);
    }
  }
  run.executor().wait();
}

bool FrameSet::reclaim() {
  if (mapping_) Slot::unmap(std::exchange(mapped_, {}), mapping_->stream());
  unused_.clear();
  for (const auto& [key, slot] : slots_) slot->finish();
  return complete_;
}

const Frame& FrameSet::capture(Run& run, const std::vector<Layer>& layers) {
  do {
    lend();
    fill(run, layers);
  } while (!reclaim());
  return frame_;
}

}  // namespace dynascope
