#include "render/frame.h"

#include <algorithm>
#include <atomic>

#include "kernels/core/launch.h"
#include "kernels/core/surface.h"

namespace dynascope {
namespace {

// More points than this along a side would not show.
constexpr int kMaxShown = 4096;

// The field itself if it is small enough, and otherwise every few points of it, in `room`.
FieldView thinned(Executor& executor, const FieldView& field, int longest_side, Buffer<float>& room) {
  const Int3 points = field.grid.points;
  const int every = ceil_div(std::max({points.x, points.y, points.z}), longest_side);
  if (every == 1) return field;
  GridShape grid{{}, field.grid.origin, field.grid.spacing * every};
  const Int3 stride = lower_corner(points, Int3{every, every, every});
  for (int axis = 0; axis < 3; ++axis) {
    const int first = stride[axis] / 2;
    grid.points[axis] = points[axis] / stride[axis];
    grid.origin[axis] += first * field.grid.spacing;
  }
  room.grow_to(cell_count(grid.points) * field.samples.components);
  for_each_cell(executor, grid.points, Downsample{field.samples, points, stride, room.data()});
  return {grid, {room.data(), field.samples.components}};
}

Statistics statistics_of(Executor& executor, const FieldView& field) {
  return reduce(executor, cell_count(field.grid.points), GatherStatistics{field.samples});
}

template <class Map, class Join>
void for_common_keys(Map& own, const Map& other, Join join) {
  for (auto& [key, value] : own) {
    if (const auto found = other.find(key); found != other.end()) join(value, found->second);
  }
}

}  // namespace

Frame on_common_scales(Frame frame, const Frame& other) {
  const auto merge = [](auto& own, const auto& theirs) { own.statistics.merge(theirs.statistics); };
  for_common_keys(frame.scalars, other.scalars, merge);
  for_common_keys(frame.vectors, other.vectors, merge);
  for_common_keys(frame.curves, other.curves, merge);
  for_common_keys(frame.networks, other.networks, [&](FrameNetwork& own, const FrameNetwork& theirs) {
    for_common_keys(own.attributes, theirs.attributes, merge);
  });
  for_common_keys(frame.surfaces, other.surfaces, [&](FrameSurface& own, const FrameSurface& theirs) {
    if (own.attribute && theirs.attribute && own.attribute->quantity == theirs.attribute->quantity)
      merge(*own.attribute, *theirs.attribute);
  });
  return frame;
}

std::string surface_key(const Layer& layer) {
  return layer.type + " " + layer.settings.word("source") + " " + layer.settings.word("colour_by");
}

FrameSet::FrameSet(const DisplayPath& path) {
  glGetIntegerv(GL_MAX_3D_TEXTURE_SIZE, &longest_side_);
  longest_side_ = std::min(longest_side_, kMaxShown);
  if (path.kind == DisplayPath::Kind::Interop) mapping_ = std::make_unique<Executor>(Backend::Cuda);
}

FrameSet::~FrameSet() {
  if (mapping_) SharedResource::unmap(mapped_, mapping_->stream());
}

void FrameSet::map() {
  complete_ = false;
  unused_ = std::exchange(slots_, {});
  if (!mapping_) return;
  std::vector<SharedResource*> all;
  for (const auto& [key, slot] : unused_) {
    slot->prepare();
    all.push_back(slot.get());
  }
  // Mapping is slow, and costs the same for one slot as for all.
  SharedResource::map(all, mapping_->stream());
  mapped_ = std::move(all);
}

SharedResource& FrameSet::slot(const std::string& key) {
  if (auto reused = unused_.extract(key)) slots_.insert(std::move(reused));
  std::unique_ptr<SharedResource>& found = slots_[key];
  if (!found) found = std::make_unique<SharedResource>(mapping_ != nullptr);
  return *found;
}

const SharedResource* FrameSet::add_bytes(Executor& executor, const std::string& key, const void* data,
                                          std::size_t bytes) {
  SharedResource& target = slot(key);
  complete_ &= target.write_bytes(executor, data, bytes);
  return &target;
}

const SharedResource* FrameSet::add_corners(Run& run, const std::string& name, const char* kind, const void* corners,
                                            Index count, std::size_t size) {
  Executor& executor = run.executor();
  if (hidden_.empty()) return add_bytes(executor, name + kind, corners, count * size);
  // Those that are hidden shrink to a point, so that the others keep their attributes.
  const Buffer<char> kept(executor, count * static_cast<Index>(size));
  executor.copy(kept.data(), corners, kept.bytes());
  for (Index first = 0; const Share& share : run.simulation().shares(name)) {
    if (std::ranges::count(hidden_, share.object) > 0 && first + share.count <= count)
      executor.fill(kept.data() + first * size, 0, share.count * size);
    first += share.count;
  }
  return add_bytes(executor, name + kind, kept.data(), kept.bytes());
}

void FrameSet::add_mesh(Run& run, const std::string& name) {
  std::vector<PlacedMesh>& shown = frame_.meshes[name] = run.simulation().meshes(name);
  std::erase_if(shown, [&](const PlacedMesh& placed) { return std::ranges::count(hidden_, placed.object) > 0; });
}

void FrameSet::add_field(Run& run, const std::string& name, bool as_vector) {
  std::map<std::string, FrameField>& fields = as_vector ? frame_.vectors : frame_.scalars;
  if (fields.contains(name) || !run.simulation().offers(name)) return;
  Buffer<float> room(run.executor());
  const FieldView whole = as_vector ? run.simulation().field(name) : run.simulation().field_or_length(name);
  const FieldView view = thinned(run.executor(), whole, longest_side_, room);
  SharedResource& target = slot(name + (as_vector ? " vectors" : ""));
  const std::optional<Statistics> statistics = target.write_field(run.executor(), view, as_vector ? 4 : 1);
  complete_ &= statistics.has_value();
  fields[name] = {view.grid, statistics.value_or(Statistics{}), &target};
}

void FrameSet::add_curve(Run& run, const std::string& name) {
  Buffer<float> room(run.executor());
  const FieldView view = thinned(run.executor(), run.simulation().field(name), kMaxShown, room);
  frame_.curves[name] = {view.grid, statistics_of(run.executor(), view), fetch_values(run.executor(), view)};
}

void FrameSet::add_space_time(Run& run, const std::string& name) {
  const SpaceTimeView view = run.simulation().space_time(name);
  SharedResource& target = slot(name);
  complete_ &= target.write_field(run.executor(), view.field, 1).has_value();
  FieldView filled = view.field;
  filled.grid.points.y = view.rows;
  frame_.scalars[name] = {view.field.grid, statistics_of(run.executor(), filled), &target, view.rows, view.interval};
}

FrameAttribute FrameSet::add_attribute(Executor& executor, const Output& output, const Quantity& attribute,
                                       const std::vector<const void*>& all, Index count) {
  const auto* values = static_cast<const float*>(all[&attribute - output.attributes.data()]);
  return {reduce(executor, count, GatherStatistics{{values, 1}, attribute.is_logarithmic}),
          add_bytes(executor, output.quantity.name + "." + attribute.name, values, count * sizeof(float)), &attribute};
}

void FrameSet::add_network(Run& run, const Output& output, const Quantity* attribute) {
  Executor& executor = run.executor();
  const std::string& name = output.quantity.name;
  NetworkView view = run.simulation().network(name);
  if (view.segments == 0 && view.nodes == 0) return;
  if (!frame_.networks.contains(name)) {
    frame_.networks[name] = {view.origin, view.segments,
                             add_bytes(executor, name + " balls", view.balls, view.nodes * sizeof(Ball)),
                             add_bytes(executor, name + " parents", view.parents, view.nodes * sizeof(std::int32_t)),
                             add_bytes(executor, name + " ends", view.ends, view.segments * sizeof(Segment))};
  }
  if (attribute == nullptr) return;
  if (const void*& values = view.attributes[attribute - output.attributes.data()]; values == nullptr)
    values = run.simulation().costly_attribute(attribute->name);
  frame_.networks[name].attributes[attribute->name] =
      add_attribute(executor, output, *attribute, view.attributes, view.nodes);
}

void FrameSet::add_surface(Run& run, const Output& output, const Layer& layer) {
  Executor& executor = run.executor();
  const std::string& name = output.quantity.name;
  const SurfaceView view = run.simulation().surface(name);
  const Quantity::On part = *surface_part(layer.type);
  if (view.count(part) == 0) return;
  const bool has_points = slots_.contains(name);
  SharedResource& points = slot(name);
  if (!has_points)
    complete_ &= points.write_points(executor, view.points, view.point_count, DomainTransform(frame_.bounds));
  FrameSurface& surface = frame_.surfaces[surface_key(layer)] = {view.count(part), &points, &points};
  if (part == Quantity::On::Lines)
    surface.corners = add_corners(run, name, " lines", view.lines, view.line_count, sizeof(Segment));
  if (part == Quantity::On::Triangles)
    surface.corners = add_corners(run, name, " triangles", view.triangles, view.triangle_count, sizeof(Int3));
  if (layer.type == "particles") {
    surface.corners = add_bytes(executor, name + " particles", view.particles, view.point_count * sizeof(Particle));
    surface.bounds = add_bytes(executor, name + " bounds", view.bounds, view.bound_count * sizeof(Bound));
  }
  const Quantity* wanted = colouring(*frame_.type, layer);
  if (wanted == nullptr) return;
  // One that does not apply, such as the height of flat points, gives way to the next that does.
  for (std::size_t i = wanted - output.attributes.data(); i < output.attributes.size(); ++i) {
    const Quantity& attribute = output.attributes[i];
    if (view.attributes[i] == nullptr || !can_colour(attribute, layer.type)) continue;
    surface.attribute = add_attribute(executor, output, attribute, view.attributes, view.count(attribute.on));
    return;
  }
}

void FrameSet::add_probes(Run& run, ProbeSampler& sampler) {
  for (const ProbeRecord& record : sampler.records()) {
    const Probe& probe = record.probe;
    if (!probe.settings.schema().has("visible") || !probe.settings.flag("visible") || !record.problem.empty()) continue;
    if (const auto item = probe.type == "item" ? ProbeSampler::find_item(run, record) : std::nullopt)
      frame_.followed[probe.name] = item->place;
    const auto fields = frame_.type->dimensions == 1 ? std::nullopt : sampler.label_fields(run, probe);
    if (!fields) continue;
    FrameLabels& features = frame_.features[probe.name];
    const auto add = [&](const FieldView& whole, const char* part) {
      Buffer<float> room(run.executor());
      const FieldView view = thinned(run.executor(), whole, longest_side_, room);
      SharedResource& target = slot(probe.name + part);
      complete_ &= target.write_field(run.executor(), view, 1).has_value();
      features.grid = view.grid;
      return &target;
    };
    features.excess = add(fields->excess, " excess");
    features.colours = add(fields->colours, " colours");
  }
}

void FrameSet::fill(Run& run, const std::vector<Layer>& layers, ProbeSampler* sampler) {
  static std::atomic<Index> serials = 0;  // shared, because a renderer sees the frames of several sets
  // The slots are ours only once OpenGL has finished with them, which the mapping stream waits for.
  if (mapping_) mapping_->wait();
  const SimulationType& type = *run.scene().type;
  frame_ = {&type, ++serials, run.simulation().bounds(), run.clock()};
  frame_.axes = run.simulation().parameter_axes();
  frame_.motions = run.simulation().motions();
  complete_ = true;
  for (const Layer& layer : layers) {
    const std::string& source = layer.settings.word("source");
    const Output* output = type.find_output(source);
    if (!layer.settings.flag("visible") || output == nullptr || !run.simulation().offers(source)) continue;
    const Quantity* colour = colouring(type, layer);
    if (colour != nullptr && colour->kind != Quantity::Kind::Colour && layer.type != "curve") ++frame_.coloured_layers;
    if (output->type == Output::Type::Mesh) {
      add_mesh(run, source);
    } else if (output->type == Output::Type::Network) {
      add_network(run, *output, colour);
    } else if (output->type == Output::Type::Surface) {
      add_surface(run, *output, layer);
    } else if (output->type == Output::Type::SpaceTime) {
      add_space_time(run, source);
    } else if (layer.type == "curve") {
      add_curve(run, source);
    } else {
      add_field(run, source, draws_vectors(layer));
      if (!type.mask_output.empty() && (layer.type == "slice" || layer.type == "relief"))
        add_field(run, type.mask_output, false);
      if (colour != nullptr && colour != &output->quantity) add_field(run, colour->name, false);
    }
  }
  if (sampler != nullptr) add_probes(run, *sampler);
  run.executor().wait();
}

bool FrameSet::unmap() {
  if (mapping_) SharedResource::unmap(std::exchange(mapped_, {}), mapping_->stream());
  unused_.clear();
  for (const auto& [key, slot] : slots_) slot->finish();
  return complete_;
}

const Frame& FrameSet::capture(Run& run, const std::vector<Layer>& layers, ProbeSampler* sampler, bool with_metrics) {
  do {
    map();
    fill(run, layers, sampler);
  } while (!unmap());
  if (with_metrics) frame_.metrics = run.metrics();
  return frame_;
}

}  // namespace dynascope
