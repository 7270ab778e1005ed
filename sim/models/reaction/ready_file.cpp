#include <fmt/format.h>

#include "sim/base/text.h"
#include "sim/formats/vtk/vtk_xml.h"
#include "sim/models/reaction/ready.h"

namespace dynascope::reaction {
namespace {

using namespace xml;
using xml::Element;

constexpr int kNewestFormat = 6;
constexpr double kMaxValues = 1 << 28;

std::string contents(Element& element) {
  return element.GetCharacterData() != nullptr ? element.GetCharacterData() : "";
}

double to_number(std::string_view text, const std::string& what) {
  text = trimmed(text);
  const std::optional<double> value = parse_number(text.ends_with('f') ? text.substr(0, text.size() - 1) : text);
  if (!value || !(std::abs(*value) <= 1e30))
    throw InputError(fmt::format("{} is {}, which is not a number", what, quote(text)));
  return *value;
}

double number(Element& element, const char* name) {
  return to_number(attribute(element, name), fmt::format("'{}' of <{}>", name, element.GetName()));
}

bool flag(Element& element, const char* name) {
  const std::string value = lower_case(attribute(element, name, "true"));
  return value != "false" && value != "0";
}

std::string without_markup(const std::string& html) {
  std::string text;
  bool in_tag = false;
  for (const char c : html) {
    const bool is_space = std::isspace(static_cast<unsigned char>(c)) != 0;
    if (c != '<' && !in_tag && !(is_space && (text.empty() || text.back() == ' '))) text += is_space ? ' ' : c;
    in_tag = c == '<' || (in_tag && c != '>');
  }
  return text;
}

void read_rule(Element& rule, ReadyPattern& pattern) {
  pattern.name = attribute(rule, "name", "");
  pattern.wraps = flag(rule, "wrap");
  for (Element* parameter : children(&rule, "param")) {
    const std::string name = attribute(*parameter, "name");
    pattern.parameters.emplace_back(name, to_number(contents(*parameter), "the parameter " + quote(name)));
  }
  const std::string type = lower_case(attribute(rule, "type"));
  if (type == "kernel")
    throw InputError("its rule is a raw OpenCL kernel, which is not supported. Only formula rules are");
  if (type == "inbuilt" && pattern.name == "Gray-Scott") {
    pattern.chemicals = 2;
    pattern.isotropic = false;
    pattern.formula =
        "delta_a = D_a*laplacian_a - a*(b*b) + F*(1 - a); delta_b = D_b*laplacian_b + a*(b*b) - (F + k)*b;";
    return;
  }
  if (type != "formula")
    throw InputError(fmt::format("its {} rule {} is not supported", quote(type), quote(pattern.name)));
  Element& formula = required(&rule, "formula");
  const double chemicals = number(formula, "number_of_chemicals");
  if (chemicals < 1 || chemicals > kMaxSpecies) {
    throw InputError(fmt::format("it has {} chemicals, and from 1 to {} are supported", chemicals, kMaxSpecies));
  }
  pattern.chemicals = static_cast<int>(chemicals);
  pattern.formula = contents(formula);
  const std::string accuracy =
      lower_case(attribute(formula, "accuracy", attribute(rule, "accuracy", "medium").c_str()));
  if (accuracy != "low" && accuracy != "medium")
    throw InputError(fmt::format("its stencils' accuracy {} is not supported. Low and medium are", quote(accuracy)));
  pattern.isotropic = accuracy == "medium";
}

int chemical_of(Element& element, const ReadyPattern& pattern) {
  const std::string name = attribute(element, "chemical");
  if (name.size() != 1 || name[0] < 'a' || name[0] >= 'a' + pattern.chemicals) {
    throw InputError(
        fmt::format("<{}> names the chemical {}, which the rule does not have", element.GetName(), quote(name)));
  }
  return name[0] - 'a';
}

Double3 point_of(Element& element) { return {number(element, "x"), number(element, "y"), number(element, "z")}; }

std::array<Double3, 2> points_of(Element& element, std::size_t count) {
  const std::vector<Element*> found = children(&element, "point3d");
  if (found.size() < count) throw InputError(fmt::format("<{}> needs {} <point3D>", element.GetName(), count));
  std::array<Double3, 2> points;
  for (std::size_t i = 0; i < count; ++i) points[i] = point_of(*found[i]);
  return points;
}

// An element's place among those that may stand here.
std::size_t kind_of(Element& element, const std::vector<std::string>& names, const char* role) {
  const auto found = std::ranges::find(names, name_of(element));
  if (found == names.end()) {
    throw InputError(fmt::format("the generator's {} {} is not supported. These are: {}", role,
                                 quote(element.GetName()), fmt::join(names, ", ")));
  }
  return found - names.begin();
}

void read_fill(Element& fill, const ReadyPattern& pattern, Overlay& overlay) {
  using enum Overlay::Fill;
  overlay.fill = static_cast<Overlay::Fill>(kind_of(fill,
                                                    {"constant", "white_noise", "other_chemical", "parameter",
                                                     "linear_gradient", "radial_gradient", "gaussian", "sine"},
                                                    "fill"));
  const auto take = [&](const char* first, const char* second, std::size_t points) {
    overlay.numbers = {number(fill, first), number(fill, second)};
    overlay.points = points_of(fill, points);
  };
  if (overlay.fill == Constant) take("value", "value", 0);
  if (overlay.fill == WhiteNoise) take("low", "high", 0);
  if (overlay.fill == OtherChemical) overlay.numbers[0] = chemical_of(fill, pattern);
  if (overlay.fill == LinearGradient || overlay.fill == RadialGradient) take("val1", "val2", 2);
  if (overlay.fill == Gaussian) take("height", "sigma", 1);
  if (overlay.fill == Sine) take("amplitude", "phase", 2);
  if (overlay.fill != Parameter) return;
  overlay.parameter = attribute(fill, "name");
  const std::optional<double> value = pattern.parameter(overlay.parameter);
  if (!value)
    throw InputError(
        fmt::format("the generator names the parameter {}, which the rule does not have", quote(overlay.parameter)));
  overlay.numbers[0] = *value;
}

Overlay read_overlay(Element& element, const ReadyPattern& pattern) {
  const std::vector<Element*> parts = children(&element);
  if (parts.size() < 3) throw InputError("an <overlay> needs an operation, a fill and a shape");
  Overlay overlay{chemical_of(element, pattern),
                  static_cast<Overlay::Operation>(
                      kind_of(*parts[0], {"overwrite", "add", "subtract", "multiply", "divide"}, "operation"))};
  read_fill(*parts[1], pattern, overlay);
  for (Element* part : std::span(parts).subspan(2)) {
    using enum Overlay::Shape::Kind;
    Overlay::Shape shape{
        static_cast<Overlay::Shape::Kind>(kind_of(*part, {"everywhere", "rectangle", "circle", "pixel"}, "shape"))};
    if (shape.kind == Rectangle) shape.points = points_of(*part, 2);
    if (shape.kind == Circle) shape = {Circle, points_of(*part, 1), number(*part, "radius")};
    if (shape.kind == Pixel) shape.points[0] = point_of(*part);
    overlay.shapes.push_back(shape);
  }
  return overlay;
}

Int3 read_extent(Element& image, int chemicals) {
  std::array<int, 6> extent{};
  if (image.GetVectorAttribute("WholeExtent", 6, extent.data()) != 6)
    throw InputError("its WholeExtent is not six whole numbers");
  Double3 size;
  for (int axis = 0; axis < 3; ++axis) size[axis] = 1.0 + extent[2 * axis + 1] - extent[2 * axis];
  if (std::min({size.x, size.y, size.z}) < 1 || size.x * size.y * size.z * chemicals > kMaxValues) {
    throw InputError(fmt::format("its grid of {} x {} x {} is empty, or past the limit of {} values", size.x, size.y,
                                 size.z, kMaxValues));
  }
  return size.as<int>();
}

template <class T>
void read_array(Document& document, Element& array, int components, ReadyPattern& pattern) {
  const std::size_t count = cell_count(pattern.cells);
  const int type = sizeof(T) == 4 ? VTK_FLOAT : VTK_DOUBLE;
  std::vector<T> values(count * components);
  const std::size_t read = document.read(array, values.data(), values.size(), type);
  if (read != values.size())
    throw InputError(fmt::format("its stored state is cut short or damaged: {} of {} values", read, values.size()));
  for (int component = 0; component < components; ++component) {
    std::vector<double>& plane = pattern.stored.emplace_back(count);
    for (std::size_t i = 0; i < count; ++i) plane[i] = values[i * components + component];
  }
}

// The chemicals are the components of one array, or an array each.
void read_state(Document& document, Element& image, bool is_needed, ReadyPattern& pattern) {
  std::vector<Element*> arrays = children(&required(&required(&image, "Piece"), "PointData"), "dataarray");
  std::ranges::stable_sort(arrays, {}, [](Element* array) { return attribute(*array, "Name", ""); });
  for (Element* array : arrays) {
    const std::string type = attribute(*array, "type");
    if (type != "Float32" && type != "Float64")
      throw InputError(fmt::format("its data type {} is not supported", quote(type)));
    pattern.is_double = type == "Float64";
    if (!is_needed || std::ssize(pattern.stored) >= pattern.chemicals) continue;
    const double components = to_number(attribute(*array, "NumberOfComponents", "1"), "NumberOfComponents");
    if (components < 1 || components > kMaxSpecies)
      throw InputError(fmt::format("an array has {} components", components));
    (pattern.is_double ? read_array<double> : read_array<float>)(document, *array, static_cast<int>(components),
                                                                 pattern);
  }
  if (is_needed && std::ssize(pattern.stored) < pattern.chemicals) {
    throw InputError(
        fmt::format("it stores {} chemicals, and its rule has {}", pattern.stored.size(), pattern.chemicals));
  }
}

ReadyPattern parse(const std::string& bytes) {
  Document document(bytes);
  Element& root = document.root();
  Element* rd = child(&root, "rd");
  if (rd == nullptr)
    throw InputError("it has no <RD> element, so it is not a Ready pattern. A scan goes to fluid/porous");
  if (child(&root, "unstructuredgrid") != nullptr)
    throw InputError("it is a pattern on a mesh, which is not supported");
  if (const double format = number(*rd, "format_version"); format > kNewestFormat) {
    throw InputError(fmt::format("its format_version is {}, and the newest supported is {}", format, kNewestFormat));
  }

  ReadyPattern pattern;
  if (Element* description = child(rd, "description")) pattern.description = without_markup(contents(*description));
  read_rule(required(rd, "rule"), pattern);
  bool needs_state = true;
  if (Element* generator = child(rd, "initial_pattern_generator");
      generator != nullptr && flag(*generator, "apply_when_loading")) {
    for (Element* overlay : children(generator, "overlay")) pattern.overlays.push_back(read_overlay(*overlay, pattern));
    needs_state = !flag(*generator, "zero_first");
  }
  for (Element* setting : children(child(rd, "render_settings")))
    pattern.render_settings[name_of(*setting)] = attribute(*setting, "value", "");
  Element& image = required(&root, "ImageData");
  pattern.cells = read_extent(image, pattern.chemicals);
  read_state(document, image, needs_state, pattern);
  return pattern;
}

}  // namespace

std::optional<double> ReadyPattern::parameter(std::string_view key) const {
  const auto found =
      std::ranges::find(parameters, key, [](const auto& entry) { return std::string_view(entry.first); });
  return found == parameters.end() ? std::nullopt : std::optional(found->second);
}

ReadyPattern parse_ready_pattern(const std::string& bytes, const Path& name) {
  try {
    return parse(bytes);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name.string(), error.what()));
  } catch (const std::bad_alloc&) {
    throw InputError(name.string() + ": its stored state is damaged, or too large for this machine's memory");
  }
}

}  // namespace dynascope::reaction
