// STEP, through Open CASCADE, which works in millimetres.
#include <BRepBndLib.hxx>
#include <BRepMesh_IncrementalMesh.hxx>
#include <BRep_Tool.hxx>
#include <Bnd_Box.hxx>
#include <Interface_Check.hxx>
#include <Interface_CheckIterator.hxx>
#include <Poly_Triangulation.hxx>
#include <STEPCAFControl_Reader.hxx>
#include <STEPConstruct_ExternRefs.hxx>
#include <STEPConstruct_UnitContext.hxx>
#include <StepData_StepModel.hxx>
#include <StepGeom_GeomRepContextAndGlobUnitAssCtxAndGlobUncertaintyAssCtx.hxx>
#include <StepGeom_GeometricRepresentationContextAndGlobalUnitAssignedContext.hxx>
#include <StepRepr_GlobalUnitAssignedContext.hxx>
#include <TDataStd_Name.hxx>
#include <TDocStd_Document.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>
#include <Transfer_TransientProcess.hxx>
#include <XCAFDoc_DocumentTool.hxx>
#include <XCAFDoc_ShapeTool.hxx>
#include <XSControl_TransferReader.hxx>
#include <XSControl_WorkSession.hxx>
#include <sstream>

#include "sim/formats/mesh/importer/readers.h"

namespace dynascope {
namespace {

// The most that a triangle strays from its surface, as a share of its part's diagonal, and turns, in radians.
constexpr double kDeflection = 2e-4;
constexpr double kAngle = 0.2;

// Faults in colours, dates and the like do no harm.
void check_entities(const Interface_CheckIterator& checks) {
  for (checks.Start(); checks.More(); checks.Next()) {
    const Interface_Check& check = *checks.Value();
    const std::string type = check.HasEntity() ? check.Entity()->DynamicType()->Name() : "StepData";
    const bool matters = type.starts_with("StepData") || type.starts_with("StepGeom") ||
                         type.starts_with("StepShape") || type.starts_with("StepRepr");
    if (matters && check.HasFailed()) throw InputError(std::string("it is damaged: ") + check.CFail(1));
  }
}

// In the first unit of length that its geometry has.
std::optional<double> millimetres_in(const StepData_StepModel& model) {
  for (int i = 1; i <= model.NbEntities(); ++i) {
    Handle(StepRepr_GlobalUnitAssignedContext) units;
    const Standard_Transient* entity = model.Value(i).get();
    if (const auto* full =
            dynamic_cast<const StepGeom_GeomRepContextAndGlobUnitAssCtxAndGlobUncertaintyAssCtx*>(entity))
      units = full->GlobalUnitAssignedContext();
    if (const auto* plain =
            dynamic_cast<const StepGeom_GeometricRepresentationContextAndGlobalUnitAssignedContext*>(entity))
      units = plain->GlobalUnitAssignedContext();
    if (units.IsNull()) continue;
    STEPConstruct_UnitContext context;
    context.ComputeFactors(units);
    if (context.LengthDone()) return context.LengthFactor();
  }
  return {};
}

Affine affine_of(const TopLoc_Location& location) {
  const gp_Trsf& t = location.Transformation();
  const auto column = [&](int k) { return Double3{t.Value(1, k), t.Value(2, k), t.Value(3, k)}; };
  return {{column(1), column(2), column(3)}, column(4)};
}

// A part's faces share their edges' points, so it welds to a closed surface.
void add_faces(GroupedMesh& whole, const std::string& path, const TopoDS_Shape& shape, const Affine& placement) {
  Bnd_Box box;
  BRepBndLib::Add(shape, box, false);
  if (box.IsVoid()) return;
  // It keeps the triangles that an earlier instance was given.
  const BRepMesh_IncrementalMesh mesher(shape, kDeflection * std::sqrt(box.SquareExtent()), false, kAngle);
  for (TopExp_Explorer faces(shape, TopAbs_FACE); faces.More(); faces.Next()) {
    TopLoc_Location location;
    const Handle(Poly_Triangulation) face = BRep_Tool::Triangulation(TopoDS::Face(faces.Current()), location);
    if (face.IsNull()) throw InputError("a face of " + path + " could not be tessellated. Repair it, or export a mesh");
    Mesh mesh;
    for (int i = 1; i <= face->NbNodes(); ++i)
      mesh.vertices.push_back({face->Node(i).X(), face->Node(i).Y(), face->Node(i).Z()});
    for (int i = 1; i <= face->NbTriangles(); ++i) {
      const Poly_Triangle& t = face->Triangle(i);
      mesh.triangles.push_back({t(1) - 1, t(2) - 1, t(3) - 1});
      if (faces.Current().Orientation() == TopAbs_REVERSED)
        std::swap(mesh.triangles.back()[1], mesh.triangles.back()[2]);
    }
    add_instance(whole, path, mesh, placement * affine_of(location));
  }
}

TDF_Label product_of(const TDF_Label& instance) {
  TDF_Label product = instance;
  XCAFDoc_ShapeTool::GetReferredShape(instance, product);
  return product;
}

void add_products(GroupedMesh& whole, const TDF_LabelSequence& instances, const std::string& group,
                  const Affine& outer) {
  std::vector<std::string> names;
  for (const TDF_Label& instance : instances) {
    Handle(TDataStd_Name) name;
    const bool has_name = product_of(instance).FindAttribute(TDataStd_Name::GetID(), name);
    names.emplace_back(has_name ? TCollection_AsciiString(name->Get()).ToCString() : "");
  }
  const std::vector<std::string> paths = member_paths(group, names);
  auto path = paths.begin();
  for (const TDF_Label& instance : instances) {
    const TDF_Label product = product_of(instance);
    const Affine placement = product == instance ? outer : outer * affine_of(XCAFDoc_ShapeTool::GetLocation(instance));
    if (TDF_LabelSequence members; XCAFDoc_ShapeTool::GetComponents(product, members)) {
      add_products(whole, members, *path++, placement);
    } else {
      add_faces(whole, *path++, XCAFDoc_ShapeTool::GetShape(product), placement);
    }
  }
}

GroupedMesh read_products(const std::string& bytes) {
  STEPCAFControl_Reader reader;
  reader.SetColorMode(false);
  reader.SetLayerMode(false);
  reader.SetPropsMode(false);
  reader.SetGDTMode(false);
  reader.SetMatMode(false);
  reader.SetViewMode(false);
  std::istringstream stream(bytes);
  if (reader.ChangeReader().ReadStream("file", stream) != IFSelect_RetDone)
    throw InputError("it is damaged, or not STEP");
  const Handle(XSControl_WorkSession) session = reader.Reader().WS();
  check_entities(session->ModelCheckList(false));
  STEPConstruct_ExternRefs references(session);
  references.LoadExternRefs();
  if (references.NbExternRefs() > 0)
    throw InputError("its parts are in other files, which are not read. Export the assembly as one file");
  Handle(TDocStd_Document) document = new TDocStd_Document("MDTV-XCAF");
  if (!reader.Transfer(document)) throw InputError("it has no shapes that can be read");
  check_entities(session->TransferReader()->TransientProcess()->CheckList(true));

  GroupedMesh whole;
  Affine to_own_unit;
  if (const std::optional<double> millimetres = millimetres_in(*reader.Reader().StepModel())) {
    whole.metres = *millimetres / 1000;
    for (Double3& axis : to_own_unit.axes) axis = axis * (1 / *millimetres);
  }
  TDF_LabelSequence tops;
  XCAFDoc_DocumentTool::ShapeTool(document->Main())->GetFreeShapes(tops);
  add_products(whole, tops, "", to_own_unit);
  return whole;
}

}  // namespace

GroupedMesh read_step(const std::string& bytes) {
  if (bytes.rfind("END-ISO-10303-21;") == std::string::npos)
    throw InputError("it has no 'END-ISO-10303-21;'; the file is truncated, or not STEP");
  try {
    return read_products(bytes);
  } catch (const Standard_Failure& failure) {
    throw InputError(std::string("it is damaged: ") + failure.GetMessageString());
  }
}

}  // namespace dynascope
