#include "sim/engine/output_arrays.h"

#include "kernels/comm/halo.h"

namespace dynascope {
namespace {

class ArrayCollector {
 public:
  ArrayCollector(Executor& solver, ArrayPool& pool) : solver_(solver), pool_(pool) {}

  void add(const Quantity& quantity, const void* values, Element element, std::vector<Index> shape,
           int components = 1) {
    if (components > 1) shape.push_back(components);
    result.arrays.push_back({quantity, Array(solver_, values, element, std::move(shape), pool_), components});
  }

  void add_attribute(const Quantity& attribute, const void* values, Index count) {
    add(attribute, values, attribute.kind == Quantity::Kind::Category ? Element::Int32 : Element::Float32, {count});
  }

  void add_field(const Quantity& quantity, const FieldView& view) {
    const Element element = view.precise == nullptr ? Element::Float32 : Element::Float64;
    const void* values = view.precise == nullptr ? static_cast<const void*>(view.samples.values) : view.precise;
    const std::size_t point_bytes = view.samples.components * element_bytes(element);
    result.grid = view.grid;
    result.piece = Slab(view.grid.points);
    if (solver_.communicator() != nullptr) {
      result.piece = view.own.part(view.own.first, std::min(view.own.past + 1, view.own.cells[view.own.axis]));
      Halo halo(solver_, view.own);
      halo.add(values, point_bytes, -1, 0);
      halo.exchange();
    }
    const Int3 size = result.piece.size();
    add(quantity, static_cast<const char*>(values) + result.piece.first_cell() * point_bytes, element,
        {size.z, size.y, size.x}, view.samples.components);
  }

  void add_network(const Output& output, const NetworkView& view) {
    result.grid.origin = view.origin;
    add({"balls"}, view.balls, Element::Float32, {view.nodes}, 4);
    add({"segments"}, view.ends, Element::Int32, {view.segments}, 2);
    add({"parent"}, view.parents, Element::Int32, {view.nodes});
    for (std::size_t i = 0; i < output.attributes.size(); ++i) {
      if (view.attributes[i] != nullptr) add_attribute(output.attributes[i], view.attributes[i], view.nodes);
    }
  }

  void add_surface(const Output& output, const SurfaceView& view) {
    add({"points"}, view.points, Element::Float64, {view.point_count}, 3);
    if (view.line_count > 0) add({"lines"}, view.lines, Element::Int32, {view.line_count}, 2);
    if (view.triangle_count > 0) add({"triangles"}, view.triangles, Element::Int32, {view.triangle_count}, 3);
    for (std::size_t i = 0; i < output.attributes.size(); ++i) {
      const Quantity& attribute = output.attributes[i];
      if (view.attributes[i] != nullptr) add_attribute(attribute, view.attributes[i], view.count(attribute.on));
    }
  }

  // It is on the host, which an executor can copy from as well.
  void add_mesh(const Mesh& mesh) {
    add({"points"}, mesh.vertices.data(), Element::Float64, {std::ssize(mesh.vertices)}, 3);
    add({"triangles"}, mesh.triangles.data(), Element::Int32, {std::ssize(mesh.triangles)}, 3);
    solver_.wait();
  }

  OutputArrays result;

 private:
  Executor& solver_;
  ArrayPool& pool_;
};

}  // namespace

OutputArrays arrays_of(Run& run, const Output& output, ArrayPool& pool, std::optional<int> block, bool sorts_by_id) {
  ArrayCollector collector(run.executor(), pool);
  Simulation& simulation = run.simulation();
  const std::string& name = output.quantity.name;
  if (output.is_field()) {
    collector.add_field(output.quantity, block ? simulation.field_of_block(name, *block) : simulation.field(name));
  } else if (output.type == Output::Type::SpaceTime) {
    SpaceTimeView view = simulation.space_time(name);
    view.field.grid.points.y = view.rows;
    collector.add_field({name}, view.field);
    collector.result.interval = view.interval;
  } else if (output.type == Output::Type::Network) {
    collector.add_network(output, simulation.network(name));
  } else if (output.type == Output::Type::Surface) {
    collector.add_surface(output, sorts_by_id ? simulation.surface_by_id(name) : simulation.surface(name));
  } else {
    collector.add_mesh(*simulation.mesh(name));
  }
  if (NamedArray& first = collector.result.arrays[0]; !output.is_field() && output.type != Output::Type::SpaceTime)
    first.quantity.unit = run.scene().type->length_unit;
  run.executor().wait();
  return std::move(collector.result);
}

}  // namespace dynascope
