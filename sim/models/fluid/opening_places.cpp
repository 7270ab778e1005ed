#include "sim/models/fluid/opening_places.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/base/text.h"
#include "sim/engine/kinematics.h"
#include "sim/models/fluid/mouths.h"
#include "sim/models/fluid/roles.h"

namespace dynascope::fluid {
namespace {

constexpr std::size_t kMaxOpenings = 256;

struct Candidate {
  std::size_t vessel;
  Mouth mouth;
  Patch patch;
  std::string owner;

  [[nodiscard]] bool is_loose() const { return owner.empty() && mouth.kind != Mouth::Kind::Face && !mouth.is_step; }
};

std::string listed(std::vector<Patch> patches) {
  constexpr std::size_t kMaxListed = 8;
  std::ranges::stable_sort(patches, std::greater(), &Patch::area);
  std::string text;
  for (std::size_t i = 0; i < std::min(patches.size(), kMaxListed); ++i)
    text += fmt::format("{}{} ({:.3g} m across)", i > 0 ? ", " : "", format_place(patches[i]), patches[i].diameter());
  return patches.size() > kMaxListed ? fmt::format("{} and {} more", text, patches.size() - kMaxListed) : text;
}

std::vector<Candidate> candidates_of(const Settings& settings, const std::vector<Object>& objects,
                                     std::vector<Mesh>& meshes) {
  const Kinematics kinematics(with_pitch_in_plane(settings), objects);
  std::vector<Candidate> all;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    if (objects[i].role->name != "vessel") continue;
    if (kinematics.moves(i))
      throw object_error(objects[i].name, "it moves, and a vessel with inlets and outlets must stand still");
    meshes[i].weld();
    const Pose pose = kinematics.pose(i);
    for (Mouth& mouth : find_mouths(meshes[i])) {
      std::vector<Double3> corners;
      corners.reserve(mouth.loop.size());
      for (const int vertex : mouth.loop) corners.push_back(pose.to_world(meshes[i].vertices[vertex]));
      all.push_back({i, std::move(mouth), Patch::within(corners)});
    }
  }
  return all;
}

Patch own_patch(const Setup& setup, const Object& object) {
  Mesh sheet = ObjectMeshes(setup.settings, setup.files)(object);
  sheet.weld();
  Patch patch = Patch::of_sheet(sheet);
  if (patch.edges.empty() || !(patch.area > 0) || patch.warp() > 0.2 * std::sqrt(patch.area))
    throw object_error(object.name, "its geometry must be a flat sheet, such as a disc or a plane");
  const Kinematics kinematics(with_pitch_in_plane(setup.settings), {object});
  if (kinematics.moves(0)) throw object_error(object.name, "its parent moves, and an inlet or outlet must stand still");
  const Pose pose = kinematics.pose(0);
  for (auto& edge : patch.edges) edge = {pose.to_world(edge[0]), pose.to_world(edge[1])};
  patch.centre = pose.to_world(patch.centre);
  patch.normal = pose.rotation * patch.normal;
  return patch;
}

class Placer {
 public:
  Placer(const Setup& setup, const std::vector<Object>& objects, std::vector<Mesh>& meshes)
      : setup_(setup), meshes_(meshes), candidates_(candidates_of(setup.settings, objects, meshes)) {}

  OpeningPlan place(const std::vector<Object>& openings) {
    for (const Object& object : openings) plan_.places.push_back(given_place(object));
    for (OpeningPlace& place : plan_.places) {
      if (!is_found(place)) take_last(place);
    }
    std::erase_if(plan_.places, [](const OpeningPlace& place) { return !is_found(place); });
    for (std::size_t vessel = 0; vessel < meshes_.size(); ++vessel) close(vessel);
    plan_.spare = plan_.loose.empty() && plan_.places.size() < openings.size() ? free_patches(true) : plan_.loose;
    return std::move(plan_);
  }

 private:
  static bool is_found(const OpeningPlace& place) { return place.face >= 0 || place.patch.area > 0; }

  void refuse(const std::string& name, const std::string& why) {
    if (plan_.obstacle.empty()) plan_.obstacle = object_error(name, why).what();
  }

  void take(Candidate& candidate, OpeningPlace& place) {
    if (!candidate.owner.empty()) {
      return refuse(place.object.name, fmt::format("its nearest opening, at {}, is that of {}. Move one of the two",
                                                   format_place(candidate.patch), candidate.owner));
    }
    candidate.owner = place.object.name;
    place.patch = candidate.patch;
    place.is_mouth = true;
  }

  OpeningPlace given_place(const Object& object) {
    const Settings& settings = setup_.settings;
    OpeningPlace place{object};
    if (const std::string& face = settings.word(object.key("face")); face != "none") {
      place.face = 2 * (face[1] - 'x') + (face[0] == '+' ? 1 : 0);
      if (place.face / 2 >= settings.integer("dimensions")) throw object_error(object.name, "in 2D there is no z face");
      // A fitted domain's faces stand clear of its vessels.
      if (!is_fitted(settings) || candidates_.empty()) return place;
      const Double3 outward = unit_step(std::exchange(place.face, -1) / 2).as<double>() * (face[0] == '+' ? 1 : -1);
      take(*std::ranges::max_element(
               candidates_, {},
               [&](const Candidate& each) { return std::pair(dot(each.patch.centre, outward), each.patch.area); }),
           place);
    } else if (setup_.files.contains(object.name) || settings.word(object.key("shape")) != "none") {
      place.patch = own_patch(setup_, object);
    } else if (settings.flag(object.key("has_opening")) && !candidates_.empty()) {
      const Double3 point = settings.vector(object.key("opening"));
      take(*std::ranges::min_element(candidates_, {},
                                     [&](const Candidate& each) { return length(each.patch.centre - point); }),
           place);
    }
    return place;
  }

  [[nodiscard]] std::vector<Patch> free_patches(bool with_faces) const {
    std::vector<Patch> patches;
    for (const Candidate& candidate : candidates_) {
      if (with_faces ? candidate.owner.empty() : candidate.is_loose()) patches.push_back(candidate.patch);
    }
    return patches;
  }

  // It is not guessed which of several an object means.
  void take_last(OpeningPlace& place) {
    const std::vector<Patch> loose = free_patches(false);
    if (loose.size() == 1 && !setup_.settings.flag(place.object.key("has_opening")))
      return take(*std::ranges::find_if(candidates_, &Candidate::is_loose), place);
    const std::vector<Patch> free = loose.empty() ? free_patches(true) : loose;
    refuse(place.object.name, free.empty() ? "it is on no opening, and no vessel has one to spare. Give it a face of "
                                             "the domain, or a shape that lies on a wall"
                                           : "it is on no opening. Set its `opening` to one of " + listed(free) +
                                                 (loose.size() > 1 ? ". Any that nothing takes is a leak" : ""));
  }

  void close(std::size_t vessel) {
    const auto is_own = [&](const Candidate& each, Mouth::Kind kind) {
      return each.vessel == vessel && each.mouth.kind == kind;
    };
    std::vector<Mouth> holes;
    for (const Candidate& candidate : candidates_) {
      if (is_own(candidate, Mouth::Kind::Hole) && !candidate.owner.empty()) holes.push_back(candidate.mouth);
    }
    const bool has_bore = !holes.empty() && keep_bore(meshes_[vessel], holes);
    const bool leaks = !has_bore && (!holes.empty() || !plan_.obstacle.empty());
    const std::size_t known = plan_.loose.size();
    for (const Candidate& candidate : candidates_) {
      const bool is_rim = is_own(candidate, Mouth::Kind::Rim);
      const bool is_hole = is_own(candidate, Mouth::Kind::Hole);
      if (is_rim || (is_hole && has_bore && !candidate.owner.empty()))
        meshes_[vessel].add_polygon(candidate.mouth.loop);
      if (candidate.is_loose() && (is_rim || (is_hole && leaks))) plan_.loose.push_back(candidate.patch);
    }
    if (has_bore) meshes_[vessel].weld();
    if (leaks && plan_.loose.size() == known && plan_.obstacle.empty())
      plan_.obstacle =
          "a vessel's bore leads outside by a way that has no flat end. Give the vessel as its wet surface";
  }

  const Setup& setup_;
  std::vector<Mesh>& meshes_;
  std::vector<Candidate> candidates_;
  OpeningPlan plan_;
};

}  // namespace

std::string format_place(const Patch& patch) {
  // To a hundredth of its size, so that rounding errors read as 0.
  const double unit = std::pow(10, std::floor(std::log10(patch.diameter() / 100)));
  const auto rounded = [&](double value) { return format_number(std::round(value / unit) * unit + 0.0, 8); };
  return fmt::format("[{}, {}, {}]", rounded(patch.centre.x), rounded(patch.centre.y), rounded(patch.centre.z));
}

void OpeningPlan::fit_faces(const Domain& domain) {
  for (OpeningPlace& place : places) {
    if (place.face < 0) continue;
    const int axis = place.face / 2;
    const auto side = [&](int k) { return unit_step((axis + k) % 3).as<double>() * domain.size()[(axis + k) % 3]; };
    const Double3 corner = domain.origin + side(0) * (place.face % 2);
    place.patch = Patch::within(std::array{corner, corner + side(1), corner + side(1) + side(2), corner + side(2)});
  }
}

void OpeningPlan::find_leaks(const Domain& domain) {
  std::erase_if(loose, [&](const Patch& patch) {
    const Double3 inset = lower_corner(patch.centre - domain.origin, domain.bounds().high - patch.centre);
    return std::min({inset.x, inset.y, domain.is_2d() ? inset.y : inset.z}) < -patch.diameter() ||
           std::ranges::any_of(
               places,
               [&](const OpeningPlace& place) {
                 return !place.is_mouth && place.patch.is_near(patch.centre, domain.spacing);
               });
  });
  if (obstacle.empty()) spare = loose;
  if (loose.empty() || !obstacle.empty()) return;
  obstacle = fmt::format(
      "a vessel leaks at {}. Close it there, or give each opening an inlet or an outlet; one with "
      "flow_rate = 0 is a plug",
      listed(loose));
}

OpeningPlan place_openings(const Setup& setup, const std::vector<Object>& objects, std::vector<Mesh>& meshes) {
  const std::vector<Object> openings = openings_in(setup.settings);
  if (openings.size() > kMaxOpenings)
    throw InputError(fmt::format("there are more inlets and outlets than the limit of {}", kMaxOpenings));
  return openings.empty() ? OpeningPlan{} : Placer(setup, objects, meshes).place(openings);
}

}  // namespace dynascope::fluid
