#include "kernels/granular/particle_system.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <string>

#include "kernels/core/error.h"
#include "kernels/granular/output_kernels.h"
#include "kernels/granular/sphere_kernels.h"

namespace dynascope::granular {
namespace {

constexpr int kMaxBatch = 64;

// A small system has large grains and long steps, so it needs a thicker skin for its lists to last.
double skin_for(const SystemSetup& setup) {
  double skin = (setup.expected < 100'000 ? 0.6 : 0.4) * setup.smallest;
  for (int axis = 0; axis < 3; ++axis) {
    if (setup.is_periodic[axis] != 0) skin = std::min(skin, 0.49 * (setup.high - setup.low)[axis] - 2 * setup.largest);
  }
  return std::max(skin, 0.3 * setup.smallest);
}

CellGrid cells_for(const SystemSetup& setup) {
  const Double3 size = setup.high - setup.low;
  const double cutoff = 2 * setup.largest + skin_for(setup);
  CellGrid cells{{.is_periodic = setup.is_periodic}};
  for (int axis = 0; axis < 3; ++axis) {
    const bool wraps = setup.is_periodic[axis] != 0;
    if (wraps && size[axis] <= 2 * cutoff)
      throw InputError(std::string("the periodic side along ") + "xyz"[axis] +
                       " must be over 2.3 times the largest grain. Lengthen it, or use smaller grains");
    cells.box.unit[axis] = size[axis] * (wraps ? 0x1p-32 : 0x1p-31);
    cells.box.zero[axis] = setup.low[axis] - (wraps ? 0 : size[axis] / 2);
  }
  cells.box.rounded_unit = cells.box.unit.as<float>();
  // A mostly empty domain gets larger cells, which bounds their memory.
  const double small = std::min(1.0001 * setup.largest, 2 * setup.smallest);
  for (double width = 1.0001 * (2 * small + skin_for(setup));; width *= 1.1) {
    cells.width = static_cast<float>(width);
    cells.small = static_cast<float>((width / 1.0001 - skin_for(setup)) / 2);
    cells.counts = upper_corner(lower_corner(size * (1 / width), Double3{1e5, 1e5, 1e5}).as<int>(), Int3{1, 1, 1});
    if (cell_count(cells.counts) <= 12 * setup.expected + 4096) return cells;
  }
}

Matrix<float> inverse(const Matrix<double>& symmetric) {
  const auto& [x, y, z] = symmetric;
  const double scale = 1 / dot(x, cross(y, z));
  return Matrix<double>{cross(y, z) * scale, cross(z, x) * scale, cross(x, y) * scale}.as<float>();
}

template <class T>
void list(StateVisitor& visitor, const std::string& name, Collection<T>& values) {
  Index count = values.count;
  visitor.value(name + "_count", count);
  visitor.records(name, reinterpret_cast<int*>(values.resize(count)), count * static_cast<Index>(sizeof(T) / 4));
}

}  // namespace

void ParticleSystem::Arrays::extend(Index count, bool has_orientations) {
  positions.extend(count);
  motions.extend(count);
  spins.extend(count);
  tags.extend(count);
  if (has_orientations) orientations.extend(count);
}

ParticleSystem::ParticleSystem(Executor& executor, const SystemSetup& setup)
    : executor_(executor),
      cells_(cells_for(setup)),
      has_polyhedra_(std::ranges::any_of(setup.shapes, [](const Shape& shape) { return !shape.faces.empty(); })),
      has_orientations_(has_polyhedra_ || setup.tracks_orientations),
      has_couples_(has_polyhedra_),
      skin_(static_cast<float>(skin_for(setup))),
      largest_(static_cast<float>(setup.largest)),
      mass_unit_(1e-4 * setup.densities[0] * setup.smallest * setup.smallest * setup.smallest),
      hull_points_(executor),
      hull_faces_(executor),
      hull_edges_(executor),
      bounds_(executor),
      kinds_(executor),
      sizes_(executor, setup.sizes),
      laws_(executor),
      wall_laws_(executor),
      walls_(executor, setup.walls, std::max(8 * setup.largest, length(setup.high - setup.low) / 100),
             setup.largest + skin_),
      frames_(walls_.frame_count()),
      loads_(executor, walls_.facet_count()),
      now_(executor),
      spare_(executor),
      reference_positions_(executor),
      lists_(executor),
      old_lists_(executor),
      applied_forces_(executor),
      near_walls_(executor),
      new_of_old_(executor),
      sums_(executor),
      close_pairs_(executor),
      cell_starts_(executor, cell_count(cells_.counts) + 1),
      last_valid_step_(executor, 1),
      sorter_(executor),
      collector_(executor) {
  loads_.fill_bytes(0);
  upload_kinds(setup);
}

void ParticleSystem::upload_kinds(const SystemSetup& setup) {
  std::vector<Float3> points;
  std::vector<Face> faces;
  std::vector<Edge> edges;
  std::vector<Bound> bounds;
  for (const Shape& shape : setup.shapes) {
    for (const auto* part : {&shape.corners, &shape.loops}) std::ranges::copy(*part, std::back_inserter(points));
    std::ranges::copy(shape.faces, std::back_inserter(faces));
    std::ranges::copy(shape.edges, std::back_inserter(edges));
    for (const Face& face : shape.faces) bounds.push_back({face.normal, face.offset});
  }
  hull_points_.assign(points);
  hull_faces_.assign(faces);
  hull_edges_.assign(edges);
  bounds_.assign(bounds);
  std::vector<Kind> kinds;
  Hull hull{hull_points_.data(), hull_faces_.data(), hull_edges_.data()};
  for (const Shape& shape : setup.shapes) {
    hull = {hull.corners,
            hull.faces,
            hull.edges,
            hull.corners + shape.corners.size(),
            static_cast<int>(shape.corners.size()),
            static_cast<int>(shape.faces.size()),
            static_cast<int>(shape.edges.size()),
            static_cast<float>(shape.inner_radius)};
    kinds.push_back({hull, static_cast<float>(shape.volume), static_cast<float>(shape.equivalent_radius()),
                     inverse(shape.inertia), static_cast<float>(setup.densities[kinds.size()]),
                     static_cast<int>(hull.faces - hull_faces_.data())});
    hull = {hull.loops + shape.loops.size(), hull.faces + hull.face_count, hull.edges + hull.edge_count};
  }
  kinds_.assign(kinds);
}

Grains ParticleSystem::view_of(const Arrays& arrays) const {
  return {arrays.positions.data(),         arrays.motions.data(), arrays.spins.data(), cells_.box,
          arrays.orientations.data(),      arrays.tags.data(),    kinds_.data(),       laws_.data(),
          static_cast<int>(kinds_.size()), has_polyhedra_};
}

void ParticleSystem::clear_history(Collection<Float3>& springs) const {
  const Index count = lists_.pairs.items.count;
  executor_.fill(springs.resize(count), 0, count * sizeof(Float3));
}

void ParticleSystem::upload_laws(const Physics& physics) {
  const auto kinds = static_cast<std::size_t>(kinds_.size());
  std::vector<ContactLaw> laws(kinds * kinds);
  std::vector<ContactLaw> wall_laws(physics.walls.size() * kinds);
  for (std::size_t a = 0; a < physics.materials.size(); ++a) {
    for (std::size_t b = 0; b <= a; ++b)
      laws[a * kinds + b] = laws[b * kinds + a] =
          make_law(physics.is_hertz, physics.materials[a], physics.materials[b], false);
    for (std::size_t wall = 0; wall < physics.walls.size(); ++wall) {
      // Calibrating a dashpot is slow, and most walls are alike.
      wall_laws[wall * kinds + a] = wall > 0 && physics.walls[wall] == physics.walls[wall - 1]
                                        ? wall_laws[(wall - 1) * kinds + a]
                                        : make_law(physics.is_hertz, physics.materials[a], physics.walls[wall], true);
    }
  }
  laws_.assign(laws);
  wall_laws_.assign(wall_laws);
  laws.insert(laws.end(), wall_laws.begin(), wall_laws.end());
  // The fixed-point unit lets a term reach 32 times the force at an overlap of the largest grain's radius.
  float max_force = 0;
  for (const ContactLaw& law : laws)
    max_force = std::max(max_force, law.elastic_force(law.normal * law.stiffness_factor(largest_, largest_), largest_));
  force_unit_ = std::ldexp(1.0F, std::ilogb(max_force) - 48);
}

void ParticleSystem::set_physics(const Physics& physics) {
  if (physics.is_hertz != physics_.is_hertz || physics.materials != physics_.materials ||
      physics.walls != physics_.walls)
    upload_laws(physics);
  physics_ = physics;
  if (!has_couples_ && std::ranges::any_of(physics.materials, [](const Material& m) { return m.rolling > 0; })) {
    has_couples_ = true;
    clear_history(lists_.couples);
  }
}

void ParticleSystem::place_walls(const std::vector<FrameState>& states) {
  std::vector<FrameState> marked = states;
  bool has_changed = false;
  for (std::size_t k = 0; k < states.size(); ++k) {
    marked[k].is_new = states[k].is_present != frames_[k].is_present;
    has_changed |= marked[k].is_new;
  }
  frames_ = states;
  path_step_ = 0;
  if (has_changed && count() > 0) {
    walls_.place(marked);
    build_lists();
  }
  walls_.place(frames_);
}

std::vector<int> ParticleSystem::take_over_walls(const ParticleSystem& old, std::span<const int> old_walls) {
  std::vector<int> new_of_old(old.facet_count(), kNone);
  std::vector<FrameState> marked = frames_;
  for (std::size_t wall = 0; wall < old_walls.size(); ++wall) {
    if (old_walls[wall] == kNone) {
      marked[walls_.frame_of(wall)].is_new = true;
      continue;
    }
    const auto first = new_of_old.begin() + old.walls_.first_facet(old_walls[wall]);
    const auto past = new_of_old.begin() + old.walls_.first_facet(old_walls[wall] + 1);
    if (past - first == walls_.first_facet(wall + 1) - walls_.first_facet(wall))
      std::iota(first, past, walls_.first_facet(wall));
  }
  loads_.assign(renumbered(old.loads_.to_host(), new_of_old, facet_count()));
  std::vector<WallContact> contacts = lists_.wall_contacts.items.to_host();
  for (WallContact& contact : contacts) contact.facet = new_of_old[contact.facet];
  executor_.upload(lists_.wall_contacts.items.data(), contacts.data(), contacts.size() * sizeof(WallContact));
  walls_.place(marked);
  if (count() > 0) build_lists();
  walls_.place(frames_);
  return new_of_old;
}

std::vector<WallLoad> ParticleSystem::wall_loads() const {
  // Coarser than a grain's own, which leaves room for the sum over millions of contacts.
  const double force_unit = std::ldexp(force_unit_, 12);
  const double torque_unit = force_unit * length(cells_.box.unit) * 0x1p31;
  Buffer<Index> sums(executor_, 6 * std::ssize(physics_.walls));
  sums.fill_bytes(0);
  for_each(executor_, near_walls_.count,
           AddWallLoads{grains(), wall_contacts(), near_walls_.data(), walls(), 1 / force_unit, 1 / torque_unit,
                        sums.data()});
  const std::vector<Index> all = sums.to_host();
  const auto vector_at = [&](std::size_t k) { return Vec3<Index>{all[k], all[k + 1], all[k + 2]}.as<double>(); };
  std::vector<WallLoad> loads;
  for (std::size_t k = 0; k < all.size(); k += 6)
    loads.push_back({vector_at(k) * force_unit, vector_at(k + 3) * torque_unit});
  return loads;
}

void ParticleSystem::append(const NewGrain* grains, Index offered, Index taken) {
  if (taken == 0) return;
  const Index first = count();
  now_.extend(first + taken, has_orientations_);
  for_each(executor_, taken, AddGrains{this->grains(), grains, offered, taken, first, inventory_.inserted});
  inventory_.inserted += taken;
}

void ParticleSystem::add(std::span<const NewGrain> grains) {
  const Buffer<NewGrain> uploaded(executor_, grains);
  append(uploaded.data(), uploaded.size(), uploaded.size());
  build_lists();
}

Amount ParticleSystem::feed(const Inlet& inlet, Index max_count, bool spreads, std::uint64_t seed, Index insertion) {
  Index taken = 0;
  {
    Buffer<std::uint8_t> is_taken(executor_, cell_count(inlet.sites));
    is_taken.fill_bytes(0);
    for_each(executor_, count(), MarkTakenSites{grains(), inlet, is_taken.data()});
    Rows<NewGrain> offered(executor_);
    collector_.collect(
        is_taken.size(),
        EmitNewGrains{inlet, walls(), sizes_.data(), static_cast<int>(sizes_.size()), is_taken.data(), seed, insertion},
        offered);
    taken = std::min(max_count, offered.items.count);
    append(offered.items.data(), spreads ? offered.items.count : taken, taken);
    executor_.wait();
  }
  if (taken == 0) return {};
  const Amount added = reduce(executor_, taken, WeighGrains{grains().spins + count() - taken, 1 / mass_unit_});
  build_lists();
  return added;
}

Amount ParticleSystem::remove_in(const Region& region) {
  const Amount removed = reduce(executor_, count(), MarkRemoved{grains(), region, 1 / mass_unit_});
  if (removed.count > 0) build_lists();
  return removed;
}

void ParticleSystem::fix_below(double level) {
  for_each(executor_, count(), FixGrains{grains(), level});
  build_lists();
}

const int* ParticleSystem::order_by_id() {
  for_each(executor_, count(), KeyById{grains().tags, sorter_.prepare(count())});
  return sorter_.sort(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(inventory_.inserted) + 1))).values;
}

GrainRows ParticleSystem::rows_of(GrainVector vector) {
  return {grains(), {applied_forces_.data(), applied_forces_.count}, order_by_id(), vector};
}

void ParticleSystem::read(GrainVector vector, Double3* rows) {
  for_each(executor_, count(), ReadGrainRows{rows_of(vector), rows});
}

void ParticleSystem::assign(GrainVector vector, const Double3* rows) {
  if (vector == GrainVector::AppliedForce)
    executor_.fill(applied_forces_.resize(inventory_.inserted), 0, inventory_.inserted * sizeof(Float3));
  for_each(executor_, count(), AssignGrainRows{rows_of(vector), rows});
  if (vector == GrainVector::Position && count() > 0) build_lists();
}

void ParticleSystem::build_lists() {
  const Index before = count();
  const Removals removals =
      reduce(executor_, before, KeyByCell{grains(), cells_, 1 / mass_unit_, sorter_.prepare(before)});
  inventory_.removals.merge(removals);
  const Index remaining = before - removals.removed - removals.lost;
  const KeyedValues order =
      sorter_.sort(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(cell_count(cells_.counts)))));
  spare_.extend(remaining, has_orientations_);
  for_each(executor_, before,
           Reorder{grains(), view_of(spare_), order.values, remaining, new_of_old_.resize(before),
                   reference_positions_.resize(remaining)});
  std::swap(now_, spare_);
  std::swap(lists_, old_lists_);

  for_each(executor_, cell_starts_.size(), FindCellStarts{order.keys, remaining, cell_starts_.data()});
  collector_.collect(remaining, EmitPairs{grains(), cells_, cell_starts_.data(), skin_}, lists_.pairs);
  if (has_polyhedra_ && pairs().count > INT32_MAX)
    throw TooLargeError("the polyhedra have over 2^31 neighbours in all. Use fewer grains");
  clear_history(lists_.shears);
  if (has_couples_) clear_history(lists_.couples);
  for_each(
      executor_, old_lists_.view().count,
      TransferPairHistory{grains(), cells_, old_lists_.view(), pairs(), lists_.pairs.ends.data(), new_of_old_.data()});

  collector_.collect(remaining, EmitWallContacts{grains(), walls(), skin_}, lists_.wall_contacts);
  index_lists();
  for_each_heavy(executor_, near_walls_.count,
                 TransferWallHistory{old_lists_.wall_contacts.view(), wall_contacts(), near_walls_.data(), order.values,
                                     old_lists_.wall_contacts.ends.count});
  wall_travel_ = 0;
}

// Data derived from the lists, which is not part of the state.
void ParticleSystem::index_lists() {
  sums_.extend(count());
  collector_.collect(count(), EmitGrainsNearWalls{wall_contacts()}, near_walls_);
}

// Few grains cannot fill a GPU, so several lanes share the facets of each.
int ParticleSystem::group_bits() const {
  if (!executor_.on_gpu()) return 0;
  const auto spare = static_cast<std::uint64_t>(256 * gpu_info().multiprocessors / (near_walls_.count + 1));
  return std::min(static_cast<int>(std::bit_width(spare)), 5);
}

void ParticleSystem::launch_step(int number) {
  const float torque_unit = std::ldexp(force_unit_, std::ilogb(largest_) + 1);
  const Step step{grains(),
                  {sums_.data(), 1 / force_unit_, 1 / torque_unit, force_unit_, torque_unit},
                  {last_valid_step_.data(), number, static_cast<float>(physics_.time_step)}};
  if (applied_forces_.count > 0)
    for_each(executor_, count(), AddAppliedForces{step, {applied_forces_.data(), applied_forces_.count}});
  const WallForces wall_forces{step,
                               walls_.view(path_step_ + number),
                               wall_laws_.data(),
                               wall_contacts(),
                               near_walls_.data(),
                               loads_.data(),
                               static_cast<float>(1 / impulse_unit()),
                               static_cast<float>(1 / wear_unit()),
                               group_bits()};
  const Index wall_items = near_walls_.count << wall_forces.group_bits;
  const Double3 unit = cells_.box.unit;
  const Integrator integrator{step,
                              reference_positions_.data(),
                              skin_ / 2,
                              physics_.gravity.as<float>(),
                              static_cast<float>(1 / (1 + physics_.drag * physics_.time_step)),
                              (Double3{1 / unit.x, 1 / unit.y, 1 / unit.z} * physics_.time_step).as<float>()};
  const Order to_walls = near_walls_.count > 0 ? Order::Beside : Order::After;
  if (has_polyhedra_) {
    compact(executor_, {pairs().count}, SelectClosePairs{step, pairs()}, close_pairs_.reset(pairs().count));
    for_each_heavy(executor_, wall_items, WallForcesKernel<true>{wall_forces});
    for_each_heavy(executor_, executor_.on_gpu() ? pairs().count : close_pairs_.size(),
                   PolyhedronForces{step, pairs(), close_pairs_.view()}, to_walls);
    return for_each_heavy(executor_, count(), IntegratePolyhedra{integrator});
  }
  for_each_heavy(executor_, wall_items, WallForcesKernel<false>{wall_forces});
  if constexpr (kCudaBuilt) {
    if (executor_.on_gpu()) {
      return step_spheres_on_gpu(executor_, count(), {step, pairs()}, {integrator}, to_walls);
    }
  }
  step_spheres_on_cpu(executor_.threads(), count(), lists_.pairs.ends.data(), {step, pairs()}, {integrator});
}

void ParticleSystem::advance(Index steps, const WallPath& path) {
  // Once a path has been followed, its last states must become the present ones.
  if (!path.states.empty() || walls_.has_path()) walls_.place(frames_, path);
  path_step_ = 0;
  std::vector<double> travel;
  while (steps > 0) {
    last_valid_step_.fill_bytes(0x7F);
    travel.assign(1, wall_travel_);
    int launched = 0;
    do {
      travel.push_back(travel.back() + (path.states.empty() ? 0 : path.travel[path_step_ + launched]));
      launch_step(launched++);
    } while (launched < std::min<Index>(steps, executor_.on_gpu() ? batch_ : 1) && travel.back() < skin_ / 2);
    const int last = last_valid_step_.to_host()[0];
    const int done = std::min(last, launched - 1) + 1;
    wall_travel_ = travel[done];
    path_step_ += done;
    steps -= done;
    batch_ = last < launched ? std::max(batch_ * 3 / 4, done) : std::min(batch_ + 4, kMaxBatch);
    if (last < launched || wall_travel_ >= skin_ / 2) build_lists();
  }
  if (!path.states.empty()) frames_.assign(path.states.end() - walls_.frame_count(), path.states.end());
}

void ParticleSystem::list_inventory(StateVisitor& visitor) {
  visitor.value("inserted", inventory_.inserted);
  visitor.value("removed", inventory_.removals.removed);
  visitor.value("lost", inventory_.removals.lost);
  visitor.value("removed_mass", inventory_.removals.mass);
}

void ParticleSystem::list_state(StateVisitor& visitor) {
  visitor.records("facet_loads", reinterpret_cast<int*>(loads_.data()), static_cast<Index>(loads_.bytes() / 4));
  list(visitor, "places", now_.positions);
  list(visitor, "motions", now_.motions);
  list(visitor, "spins", now_.spins);
  list(visitor, "poses", now_.orientations);
  list(visitor, "tags", now_.tags);
  list(visitor, "anchors", reference_positions_);
  list(visitor, "pair_ends", lists_.pairs.ends);
  list(visitor, "pairs", lists_.pairs.items);
  list(visitor, "shears", lists_.shears);
  list(visitor, "couples", lists_.couples);
  list(visitor, "wall_slot_ends", lists_.wall_contacts.ends);
  list(visitor, "wall_slots", lists_.wall_contacts.items);
  Index has_couples = has_couples_ ? 1 : 0;
  visitor.value("has_couples", has_couples);
  has_couples_ = has_couples != 0;
  OptionalVisitor added(visitor);
  list(added, "applied_forces", applied_forces_);
  if (visitor.overwrites()) index_lists();
}

}  // namespace dynascope::granular
