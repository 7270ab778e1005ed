#include "sim/analysis/picking.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "kernels/analysis/pick_kernels.h"
#include "sim/base/text.h"

namespace dynascope {
namespace {

using On = Quantity::On;

template <class T>
T fetch_one(Executor& executor, const T* values, Index index) {
  return downloaded(executor, values + index, 1)[0];
}

// `index_of` gives an attribute's place in its array, or -1.
template <class IndexOf>
std::vector<double> values_of(Executor& executor, const Output& output, const std::vector<const void*>& arrays,
                              IndexOf index_of) {
  std::vector<double> values(output.attributes.size(), kUndefined);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Index index = index_of(output.attributes[i]);
    if (arrays[i] == nullptr || index < 0) continue;
    const float word = fetch_one(executor, static_cast<const float*>(arrays[i]), index);
    values[i] = output.attributes[i].kind == Quantity::Kind::Category ? std::bit_cast<int>(word) : double{word};
  }
  return values;
}

Item surface_item(Executor& executor, const Output& output, const SurfaceView& view, Quantity::On part,
                  analysis::Nearest found, Double3 place) {
  std::vector<Index> corners = {found.item};
  if (part == On::Lines) {
    const Segment line = fetch_one(executor, view.lines, found.item);
    corners = {line.from, line.to};
  } else if (part == On::Triangles) {
    const Int3 triangle = fetch_one(executor, view.triangles, found.item);
    corners = {triangle.x, triangle.y, triangle.z};
  }
  Double3 sum;
  analysis::Nearest corner;
  for (const Index each : corners) {
    const Double3 point = fetch_one(executor, view.points, each);
    sum = sum + point;
    corner.merge({length(point - place), each});
  }
  return {found.item, found.gap, sum * (1 / static_cast<double>(corners.size())),
          values_of(executor, output, view.attributes, [&](const Quantity& attribute) {
            if (attribute.on == part) return found.item;
            return attribute.on == On::Points ? corner.item : -1;
          })};
}

std::optional<Item> nearest_tube(Run& run, const Output& output, Double3 place) {
  Executor& executor = run.executor();
  const NetworkView view = run.simulation().network(output.quantity.name);
  const analysis::Nearest found =
      reduce(executor, view.segments, analysis::NearestTube{place - view.origin, view.balls, view.ends});
  if (found.item < 0) return std::nullopt;
  return Item{found.item, found.gap, view.origin + fetch_one(executor, view.balls, found.item).centre.as<double>(),
              values_of(executor, output, view.attributes, [&](const Quantity& /*attribute*/) { return found.item; })};
}

std::string with_unit(const std::string& number, const std::string& unit) {
  return unit.empty() ? number : number + " " + unit;
}

void add_field(Run& run, const Output& output, PickResult& reading) {
  const FieldView view =
      run.simulation().field_near(output.quantity.name, std::array{Box{reading.place, reading.place}});
  if (!covers(view.grid, reading.place)) return;
  const Buffer<double> values(run.executor(), view.samples.components);
  for (int k = 0; k < values.size(); ++k)
    for_each(run.executor(), 1,
             analysis::SampleLine{
                 {view.samples, view.grid.points, k}, view.grid.place_of(reading.place), {}, values.data() + k});
  const std::vector<double> v = values.to_host();
  const std::string text =
      with_unit(format_number(v.size() == 1 ? v[0] : std::hypot(v[0], v[1], v[2])), output.quantity.unit);
  reading.rows.push_back({output.quantity.label, v.size() == 1
                                                     ? text
                                                     : fmt::format("{} ({}, {}, {})", text, format_number(v[0], 3),
                                                                   format_number(v[1], 3), format_number(v[2], 3))});
  if (reading.field.empty() && output.quantity.kind != Quantity::Kind::Category) reading.field = output.quantity.name;
}

void add_item(const Output& output, const Layer& layer, const Item& item, PickResult& reading) {
  const std::array<const char*, 3> parts = {"point", "line", "triangle"};
  const bool has_id = std::ranges::count(output.attributes, "id", &Quantity::name) > 0;
  reading.item_source = output.quantity.name;
  reading.rows.push_back(
      {output.quantity.label,
       has_id ? ""
              : fmt::format("{} {}",
                            layer.type == "tubes" ? "node" : parts.at(static_cast<int>(*surface_part(layer.type))),
                            item.index)});
  for (std::size_t i = 0; i < item.values.size(); ++i) {
    const Quantity& attribute = output.attributes[i];
    if (std::isnan(item.values[i]) || attribute.kind == Quantity::Kind::Colour ||
        attribute.name.starts_with("orientation"))
      continue;
    // A vessel carries the value of a field round it, which may be listed already.
    if (std::ranges::count(reading.rows, attribute.label, &Derived::label) > 0) continue;
    const bool is_whole = attribute.kind == Quantity::Kind::Category;
    reading.rows.push_back(
        {attribute.label, with_unit(format_number(item.values[i], is_whole ? 10 : 4), attribute.unit)});
    if (attribute.name == "id") reading.item_number = static_cast<int>(item.values[i]);
  }
}

}  // namespace

std::optional<Item> nearest_item(Run& run, const Output& output, Quantity::On part, Double3 place) {
  if (output.type == Output::Type::Network) return nearest_tube(run, output, place);
  const SurfaceView view = run.simulation().surface(output.quantity.name);
  const analysis::Nearest found =
      reduce(run.executor(), view.count(part),
             analysis::NearestElement{place, view.points, view.particles, part == On::Lines ? view.lines : nullptr,
                                      part == On::Triangles ? view.triangles : nullptr});
  if (found.item < 0) return std::nullopt;
  return surface_item(run.executor(), output, view, part, found, place);
}

std::optional<Item> numbered_item(Run& run, const Output& output, int number) {
  const std::size_t column = std::ranges::find(output.attributes, "id", &Quantity::name) - output.attributes.begin();
  if (column == output.attributes.size() || output.type != Output::Type::Surface) return std::nullopt;
  const SurfaceView view = run.simulation().surface(output.quantity.name);
  const analysis::Nearest found = reduce(run.executor(), view.point_count,
                                         analysis::FindId{static_cast<const int*>(view.attributes[column]), number});
  if (found.item < 0) return std::nullopt;
  return surface_item(run.executor(), output, view, On::Points, found, {});
}

bool covers(const GridShape& grid, Double3 place) {
  const Double3 at = grid.place_of(place);
  const auto is_within = [&](int axis) {
    return grid.points[axis] == 1 || (at[axis] >= -0.501 && at[axis] <= grid.points[axis] - 0.499);
  };
  return is_within(0) && is_within(1) && is_within(2);
}

PickResult read_at(Run& run, const std::vector<Layer>& layers, Double3 place, double reach) {
  const SimulationType& type = *run.scene().type;
  PickResult reading{place};
  std::vector<const Output*> fields;
  std::optional<Item> nearest;
  const Layer* nearest_layer = nullptr;
  const bool shows_field = std::ranges::any_of(type.outputs, &Output::is_field);
  for (const Layer& layer : layers) {
    const Output* output = type.find_output(layer.settings.word("source"));
    if (output == nullptr || !layer.settings.flag("visible") || !run.simulation().offers(output->quantity.name))
      continue;
    if (output->is_field()) {
      fields.push_back(output);
      if (const Quantity* colour = colouring(type, layer)) fields.push_back(type.find_output(colour->name));
    }
    const bool is_seen_through = layer.type == "triangles" && layer.settings.number("opacity") < 1;
    // Specks such as smoke would get in the way of the field that they are drawn over.
    if (layer.type == "points" && shows_field) continue;
    if (is_seen_through || (layer.type != "tubes" && !surface_part(layer.type))) continue;
    const std::optional<Item> item = nearest_item(run, *output, surface_part(layer.type).value_or(On::Lines), place);
    if (item && item->gap < (nearest ? nearest->gap : reach)) nearest = item, nearest_layer = &layer;
  }
  for (auto field = fields.begin(); field != fields.end(); ++field) {
    if (std::find(fields.begin(), field, *field) == field && run.simulation().offers((*field)->quantity.name))
      add_field(run, **field, reading);
  }
  if (nearest) add_item(*type.find_output(nearest_layer->settings.word("source")), *nearest_layer, *nearest, reading);
  return reading;
}

}  // namespace dynascope
