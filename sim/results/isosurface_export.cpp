#include "sim/results/isosurface_export.h"

#include <fmt/format.h>
#include <vtkCellArray.h>
#include <vtkFloatArray.h>
#include <vtkFlyingEdges3D.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>

#include "kernels/analysis/scalars.h"
#include "kernels/core/error.h"
#include "sim/base/text.h"
#include "sim/formats/points/feature_writer.h"
#include "sim/scene/ranges.h"

namespace dynascope {
namespace {

struct HostField {
  HostField(Run& run, const std::string& name) {
    const FieldView view = run.simulation().field(name);
    grid = view.grid;
    components = view.samples.components;
    statistics = reduce(run.executor(), cell_count(grid.points), GatherStatistics{view.samples});
    values = downloaded(run.executor(), view.samples.values, cell_count(grid.points) * components);
  }
  [[nodiscard]] analysis::Scalars scalars() const { return {{values.data(), components}, grid.points}; }

  GridShape grid;
  int components;
  Statistics statistics;
  std::vector<float> values;
};

// Two layers of points go round the field. The first repeats its outermost values, and is then moved onto the domain's
// faces; the second is below the level, and so makes the caps.
vtkSmartPointer<vtkImageData> padded(const HostField& field, float level, bool is_capped) {
  const int margin = is_capped ? 2 : 1;
  const Int3 inner = field.grid.points;
  const Int3 points = inner + Int3{margin, margin, margin} * 2;
  const auto image = vtkSmartPointer<vtkImageData>::New();
  image->SetDimensions(points.x, points.y, points.z);
  image->SetOrigin(-margin, -margin, -margin);
  image->AllocateScalars(VTK_FLOAT, 1);
  auto* out = static_cast<float*>(image->GetScalarPointer());
  if (out == nullptr) throw std::bad_alloc();
  const float below = -std::max(field.statistics.high - field.statistics.low, 1.0F);
  for (Index i = 0; i < cell_count(points); ++i) {
    const Int3 p = cell_at(points, i) - Int3{margin, margin, margin};
    const float excess =
        field.scalars()(cell_index(inner, lower_corner(upper_corner(p, {}), inner - Int3{1, 1, 1}))) - level;
    const bool is_near = contains(inner + Int3{2, 2, 2}, p + Int3{1, 1, 1});
    out[i] = is_near && std::isfinite(excess) ? excess : below;
  }
  return image;
}

std::vector<const Layer*> isosurfaces_in(const std::vector<Layer>& layers) {
  std::vector<const Layer*> found;
  for (const Layer& layer : layers) {
    if (layer.type == "isosurface" && layer.settings.flag("visible")) found.push_back(&layer);
  }
  return found;
}

}  // namespace

Features isosurface_of(Run& run, const Layer& layer) {
  const SimulationType& type = *run.scene().type;
  const Quantity& source = type.find_output(layer.settings.word("source"))->quantity;
  const HostField field(run, source.name);
  const vtkNew<vtkFlyingEdges3D> contour;
  contour->SetInputData(
      padded(field, iso_level(layer.settings, source, field.statistics), layer.settings.flag("capped")));
  // Only what is above the level is inside, as in the picture.
  contour->SetValue(0, 1e-30);
  contour->ComputeNormalsOff();
  contour->ComputeScalarsOff();
  contour->Update();
  vtkPolyData& found = *contour->GetOutput();

  Box domain = run.simulation().bounds();
  for (int axis = 0; axis < 3; ++axis) {
    if (field.grid.points[axis] > 1) continue;
    domain.low[axis] = field.grid.origin[axis] - field.grid.spacing / 2;
    domain.high[axis] = domain.low[axis] + field.grid.spacing;
  }
  Mesh mesh;
  for (vtkIdType i = 0; i < found.GetNumberOfPoints(); ++i) {
    const double* p = found.GetPoint(i);
    mesh.vertices.push_back(lower_corner(
        upper_corner(field.grid.origin + Double3{p[0], p[1], p[2]} * field.grid.spacing, domain.low), domain.high));
  }
  for (vtkIdType i = 0; i < found.GetNumberOfPolys(); ++i) {
    vtkIdType count = 0;
    const vtkIdType* corners = nullptr;
    found.GetPolys()->GetCellAtId(i, count, corners);
    mesh.triangles.push_back(
        {static_cast<int>(corners[0]), static_cast<int>(corners[1]), static_cast<int>(corners[2])});
  }
  mesh.weld();
  Features features{.dimensions = 3, .points = std::move(mesh.vertices), .triangles = std::move(mesh.triangles)};
  const Quantity* colour = colouring(type, layer);
  if (colour == nullptr || colour->name == source.name || !run.simulation().offers(colour->name)) return features;
  const HostField colours(run, colour->name);
  Column& column = features.point_columns.emplace_back(Column{colour->name});
  for (const Double3& point : features.points)
    column.values.push_back(colours.scalars().interpolate(colours.grid.place_of(point)));
  return features;
}

std::vector<Path> isosurface_files(const std::vector<Layer>& layers, const Path& path) {
  if (const std::string kind = extension_of(path); kind != ".stl" && kind != ".ply" && kind != ".vtp" && kind != ".obj")
    throw InputError(path.string() + ": an isosurface's name must end in .stl, .ply, .vtp or .obj");
  std::vector<Path> files;
  for (const Layer* layer : isosurfaces_in(layers)) files.push_back(files.empty() ? path : beside(path, layer->name));
  if (files.empty())
    throw InputError("there is no isosurface to export. Add a layer of that type, and make it visible");
  return files;
}

std::vector<std::string> export_isosurfaces(Run& run, const std::vector<Layer>& layers, const Path& path) {
  std::vector<std::string> notes;
  bool has_any = false;
  for (const Layer* layer : isosurfaces_in(layers)) {
    if (!run.simulation().offers(layer->settings.word("source"))) continue;
    const Features surface = isosurface_of(run, *layer);
    if (surface.triangles.empty()) continue;
    std::ranges::copy(write_features(std::exchange(has_any, true) ? beside(path, layer->name) : path, surface),
                      std::back_inserter(notes));
  }
  if (!has_any)
    notes.push_back(path.filename().string() + " was not written: no field reaches its isosurface's level.");
  return notes;
}

}  // namespace dynascope
