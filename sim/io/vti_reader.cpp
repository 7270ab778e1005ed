// A VTK image file as a scan: its active scalars, on its cells or else its points.
#include <fmt/format.h>

#include <array>

#include "kernels/core/error.h"
#include "sim/io/text.h"
#include "sim/io/volume_reader.h"
#include "sim/io/vtk_xml.h"

namespace dynascope {
namespace {

using namespace xml;
using xml::Element;

Element& chosen_array(Element& data) {
  const std::vector<Element*> arrays = children(&data, "dataarray");
  std::vector<std::string> names;
  for (Element* array : arrays) {
    if (arrays.size() == 1 || attribute(*array, "Name", "") == attribute(data, "Scalars", "\n")) return *array;
    names.push_back(quote(attribute(*array, "Name", "")));
  }
  throw InputError(
      fmt::format("it has the arrays {}, and names none as its Scalars. Save the scan alone", fmt::join(names, ", ")));
}

}  // namespace

Volume parse_vti(std::string_view bytes) {
  Document document(bytes);
  Element& image = required(&document.root(), "ImageData");
  if (children(&image, "piece").size() > 1) throw InputError("it is in several pieces, which is not supported");
  Element& piece = required(&image, "Piece");
  const bool on_cells = child(child(&piece, "celldata"), "dataarray") != nullptr;
  Element* data = child(&piece, on_cells ? "celldata" : "pointdata");
  if (child(data, "dataarray") == nullptr) throw InputError("it holds no array");
  Element& array = chosen_array(*data);
  if (const std::string components = attribute(array, "NumberOfComponents", "1"); components != "1")
    throw InputError(fmt::format("its array has {} components, and a scan has one number a voxel", quote(components)));

  Volume volume{.type = voxel_type(attribute(array, "type"))};
  std::array<int, 6> extent{};
  if (image.GetVectorAttribute("WholeExtent", 6, extent.data()) != 6)
    throw InputError("its WholeExtent is not six whole numbers");
  Double3 size;
  for (int axis = 0; axis < 3; ++axis) {
    const double steps = 1.0 * extent[2 * axis + 1] - extent[2 * axis];
    size[axis] = on_cells && steps > 0 ? steps : steps + 1;
  }
  volume.cells = checked_volume_size(size, volume.type.bytes);
  if (std::array<double, 3> steps{}; image.GetVectorAttribute("Spacing", 3, steps.data()) == 3)
    volume.spacing = {steps[0], steps[1], steps[2]};

  int type = 0;
  if (array.GetWordTypeAttribute("type", type) == 0)
    throw InputError(fmt::format("its type {} is not one of VTK's", quote(attribute(array, "type"))));
  const std::size_t count = cell_count(volume.cells);
  // Room for one more shows an array that is too long.
  volume.bytes.resize((count + 1) * volume.type.bytes);
  if (const std::size_t read = document.read(array, volume.bytes.data(), count + 1, type); read != count) {
    throw InputError(
        fmt::format("{} x {} x {} voxels take {} values, but it has {}. Its extent is wrong, or it is damaged", size.x,
                    size.y, size.z, count, read > count ? "more" : std::to_string(read)));
  }
  volume.bytes.resize(count * volume.type.bytes);
  return volume;
}

}  // namespace dynascope
