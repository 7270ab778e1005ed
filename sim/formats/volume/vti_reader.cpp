// A VTK image file as a scan: its active scalars, on its cells or else its points.
#include <fmt/format.h>

#include <array>

#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/volume/volume_formats.h"
#include "sim/formats/vtk/vtk_xml.h"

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

StoredVolume parse_vti(std::string_view bytes) {
  Document document(bytes);
  Element& image = required(&document.root(), "ImageData");
  if (children(&image, "piece").size() > 1) throw InputError("it is in several pieces, which is not supported");
  Element& piece = required(&image, "Piece");
  const bool on_cells = child(child(&piece, "celldata"), "dataarray") != nullptr;
  Element* data = child(&piece, on_cells ? "celldata" : "pointdata");
  if (child(data, "dataarray") == nullptr) throw InputError("it holds no array");
  Element& array = chosen_array(*data);

  StoredVolume volume{
      voxel_type(attribute(array, "type")),
      {{parse_number(attribute(array, "NumberOfComponents", "1")).value_or(0), StoredAxis::Kind::Channel}}};
  std::array<int, 6> extent{};
  if (image.GetVectorAttribute("WholeExtent", 6, extent.data()) != 6)
    throw InputError("its WholeExtent is not six whole numbers");
  std::array<double, 3> spacing{};
  image.GetVectorAttribute("Spacing", 3, spacing.data());
  // Each column is the direction of one axis.
  std::array<double, 9> matrix{};
  image.GetVectorAttribute("Direction", 9, matrix.data());
  for (int axis = 0; axis < 3; ++axis) {
    const double steps = 1.0 * extent[2 * axis + 1] - extent[2 * axis];
    volume.axes.push_back({.size = on_cells && steps > 0 ? steps : steps + 1,
                           .step = {spacing[axis]},
                           .direction = {matrix[axis], matrix[3 + axis], matrix[6 + axis]}});
  }

  int type = 0;
  if (array.GetWordTypeAttribute("type", type) == 0)
    throw InputError(fmt::format("its type {} is not one of VTK's", quote(attribute(array, "type"))));
  const std::size_t count = volume.checked_count();
  // Room for one more shows an array that is too long.
  volume.bytes.resize((count + 1) * volume.type.bytes);
  if (const std::size_t read = document.read(array, volume.bytes.data(), count + 1, type); read != count) {
    throw InputError(fmt::format("{} voxels take {} values, but it has {}. Its extent is wrong, or it is damaged",
                                 volume.sizes(), count, read > count ? "more" : std::to_string(read)));
  }
  volume.bytes.resize(count * volume.type.bytes);
  return volume;
}

}  // namespace dynascope
