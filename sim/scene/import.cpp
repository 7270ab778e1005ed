#include "sim/scene/import.h"

#include <algorithm>
#include <numbers>

#include "kernels/core/extent.h"
#include "sim/base/parallel.h"
#include "sim/base/units.h"
#include "sim/scene/object_changes.h"
#include "sim/scene/registry.h"
#include "sim/scene/scene_file.h"

namespace dynascope {
namespace {

// The roll and the pitch, in degrees, that turn this direction to +z.
std::pair<double, double> tilt_of(const std::string& up) {
  const double sign = up[0] == '+' ? 1 : -1;
  if (up[1] == 'z') return {sign > 0 ? 0 : 180, 0};
  return up[1] == 'y' ? std::pair(90 * sign, 0.0) : std::pair(0.0, -90 * sign);
}

// A part that one of the file's axes runs through is likely to turn about that, and any other about its own middle.
bool lies_on_an_axis(const Box& box) {
  int near = 0;
  for (int axis = 0; axis < 3; ++axis) near += std::abs(box.centre()[axis]) <= box.size()[axis] / 4 ? 1 : 0;
  return near >= 2;
}

double enclosed_volume(const Mesh& mesh) {
  const Double3 middle = mesh.bounds().centre();
  return std::abs(parallel_sum(std::ssize(mesh.triangles), [&](Index i) {
    return dot(mesh.area_vector(i), mesh.vertices[mesh.triangles[i][0]] - middle) / 3;
  }));
}

// A tank whose wall has a thickness is two skins, of which the inner one fills most of the outer.
void leave_out_outer_skins(std::vector<MeshImport::Piece>& pieces, const std::vector<Part>& parts) {
  std::vector<double> volumes(parts.size());
  std::ranges::transform(parts, volumes.begin(), enclosed_volume, &Part::mesh);
  for (std::size_t outer = 0; outer < pieces.size(); ++outer) {
    for (std::size_t inner = 0; inner < pieces.size(); ++inner) {
      const Box& box = pieces[outer].bounds;
      const Double3 gap = lower_corner(pieces[inner].bounds.low - box.low, box.high - pieces[inner].bounds.high);
      if (std::min({gap.x, gap.y, gap.z}) > 0 && volumes[inner] > volumes[outer] / 2) pieces[outer].role = kNoRole;
    }
  }
}

}  // namespace

std::vector<std::pair<const SimulationType*, const Purpose*>> purposes_for(const Path& file) {
  const std::string extension = input_extension(file);
  std::vector<std::pair<const SimulationType*, const Purpose*>> found;
  for (const SimulationType& type : simulation_types()) {
    for (const Purpose& purpose : type.guide.purposes) {
      if (std::ranges::count(purpose.extensions, extension) > 0 && (purpose.suits == nullptr || purpose.suits(file)))
        found.emplace_back(&type, &purpose);
    }
  }
  std::ranges::stable_sort(
      found, {}, [](const auto& entry) { return std::pair(entry.second->suits == nullptr, entry.second->holds); });
  return found;
}

MeshImport::MeshImport(Input read, const Assembly& assembly, const std::vector<std::string>& roles)
    : file(std::move(read)), own_metres(assembly.metres) {
  constexpr double kLargestInMetres = 20;
  Extent whole;
  for (const Part& part : assembly.parts) {
    const Box box = part.mesh.bounds();
    whole.merge({box.low, box.high});
    pieces.push_back({part.name, roles.back(), box});
  }
  // A name stands for all the parts that have it.
  const auto is_unique = [&](const Piece& piece) {
    return !piece.part.empty() && std::ranges::count(pieces, piece.part, &Piece::part) == 1;
  };
  if (pieces.size() < 2 || pieces.size() > Assembly::kMaxPieces || !std::ranges::all_of(pieces, is_unique))
    pieces = {{"", "", {whole.low, whole.high}}};
  if (pieces.size() > 1 && roles.size() > 1) leave_out_outer_skins(pieces, assembly.parts);
  const auto size_of = [](const Piece& piece) { return piece.role == kNoRole ? -1 : length(piece.bounds.size()); };
  std::ranges::max_element(pieces, {}, size_of)->role = roles[0];
  unit = own_metres ? "auto" : length(whole.high - whole.low) > kLargestInMetres ? "mm" : "m";
}

double MeshImport::metres() const {
  return unit == "auto" ? own_metres.value_or(1) : unit_ratio(unit, "m").value_or(1);
}

Matrix<double> MeshImport::placing() const {
  const auto [roll, pitch] = tilt_of(up);
  Matrix<double> turn = EulerAngles{roll * std::numbers::pi / 180, pitch * std::numbers::pi / 180}.rotation();
  for (Double3* row : {&turn.x, &turn.y, &turn.z})
    *row = Double3{std::round(row->x), std::round(row->y), std::round(row->z)} * metres();
  return turn;
}

Box MeshImport::bounds() const {
  Extent extent;
  for (const Piece& piece : pieces) {
    if (piece.role == kNoRole) continue;
    for (const Double3& corner : {placing() * piece.bounds.low, placing() * piece.bounds.high})
      extent.merge({corner, corner});
  }
  return {extent.low, extent.high};
}

std::vector<std::string> MeshImport::add_to(Settings& settings) const {
  std::vector<std::string> names;
  for (const Piece& piece : pieces) {
    if (piece.role == kNoRole) continue;
    const std::string& name = names.emplace_back(free_object_name(
        settings, piece.part.empty() ? file.path.stem().string() : Path(piece.part).filename().string(), piece.role));
    settings.set(name + ".role", piece.role);
    const bool is_centred = !lies_on_an_axis(piece.bounds);
    const Schema& schema = settings.schema();
    const double per_metre =
        schema.has(name + ".at") ? unit_ratio("m", schema[name + ".at"].unit).value_or(1 / metres()) : 1;
    for (const auto& [key, value] :
         Changes{{"file", file.path.string()},
                 {"part", piece.part},
                 {"unit", unit},
                 {"centred", is_centred},
                 {"at", is_centred ? placing() * piece.bounds.centre() * per_metre + Double3{} : Double3{}},
                 {"roll", tilt_of(up).first},
                 {"pitch", tilt_of(up).second},
                 {"axis", std::string(1, up[1])}}) {
      if (const std::string own = (name + ".").append(key); schema.has(own)) settings.set(own, value);
    }
  }
  if (names.empty()) throw InputError("every part is left out. Give one of them a role");
  return names;
}

Scene scene_for(const Purpose& purpose, const MeshImport& import) {
  Scene scene = parse_scene(purpose.scene, import.file.path);
  const View before = scene.view;
  for (const std::string& name : import.add_to(scene.parameters)) {
    scene.files[name] = import.file;
    for (const auto& [key, value] : scene.parameters.schema().find_object(name)->role->scene_defaults)
      scene.parameters.set(key, value);
  }
  scene.follow_parameters();
  scene.view = default_view(*scene.type);
  scene.view.settings = before.settings;
  if (purpose.complete != nullptr) purpose.complete(scene, import.bounds());
  scene.follow_parameters();
  const auto ends = scene.type->ends_when_settled;
  scene.end.finished = ends != nullptr && ends(scene.parameters);
  return scene;
}

}  // namespace dynascope
