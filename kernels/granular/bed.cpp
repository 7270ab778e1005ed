#include "kernels/granular/bed.h"

#include <algorithm>
#include <bit>
#include <string>

#include "kernels/core/error.h"
#include "kernels/granular/sphere_kernels.h"

namespace dynascope::granular {
namespace {

constexpr int kLongestBatch = 64;

// A small bed has large grains and long steps, and its lists would otherwise last only a few.
double skin_for(const BedSetup& setup) {
  double skin = (setup.expected < 100'000 ? 0.6 : 0.4) * setup.smallest;
  for (int axis = 0; axis < 3; ++axis) {
    if (setup.is_periodic[axis] != 0) skin = std::min(skin, 0.49 * (setup.high - setup.low)[axis] - 2 * setup.largest);
  }
  return std::max(skin, 0.3 * setup.smallest);
}

Cells cells_for(const BedSetup& setup) {
  const Double3 size = setup.high - setup.low;
  const double reach = 2 * setup.largest + skin_for(setup);
  Cells cells{{.is_periodic = setup.is_periodic}};
  for (int axis = 0; axis < 3; ++axis) {
    const bool wraps = setup.is_periodic[axis] != 0;
    if (wraps && size[axis] <= 2 * reach)
      throw InputError(std::string("the periodic side along ") + "xyz"[axis] +
                       " must be over 2.3 times the largest grain. Lengthen it, or use smaller grains");
    cells.space.unit[axis] = size[axis] * (wraps ? 0x1p-32 : 0x1p-31);
    cells.space.zero[axis] = setup.low[axis] - (wraps ? 0 : size[axis] / 2);
  }
  cells.space.rounded_unit = cells.space.unit.as<float>();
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

void Bed::Arrays::extend(Index count, bool has_orientations) {
  places.extend(count);
  motions.extend(count);
  spins.extend(count);
  tags.extend(count);
  if (has_orientations) orientations.extend(count);
}

Bed::Bed(Executor& executor, const BedSetup& setup)
    : executor_(executor),
      cells_(cells_for(setup)),
      is_shaped_(std::ranges::any_of(setup.shapes, [](const Shape& shape) { return !shape.faces.empty(); })),
      has_orientations_(is_shaped_ || setup.follows_turns),
      has_couples_(is_shaped_),
      skin_(static_cast<float>(skin_for(setup))),
      largest_(static_cast<float>(setup.largest)),
      mass_unit_(1e-4 * setup.densities[0] * setup.smallest * setup.smallest * setup.smallest),
      hull_points_(executor),
      hull_faces_(executor),
      hull_edges_(executor),
      bounds_(executor),
      kinds_(executor),
      laws_(executor),
      walls_(executor, setup.walls, std::max(8 * setup.largest, length(setup.high - setup.low) / 100),
             setup.largest + skin_),
      loads_(executor, walls_.facet_count()),
      now_(executor),
      spare_(executor),
      anchors_(executor),
      lists_(executor),
      old_lists_(executor),
      near_walls_(executor),
      new_of_old_(executor),
      sums_(executor),
      close_pairs_(executor),
      cell_starts_(executor, cell_count(cells_.counts) + 1),
      last_turn_(executor, 1),
      sorter_(executor),
      collector_(executor) {
  loads_.fill_bytes(0);
  upload_kinds(setup);
}

void Bed::upload_kinds(const BedSetup& setup) {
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
    kinds.push_back({hull, static_cast<float>(shape.volume), static_cast<float>(shape.round_radius()),
                     inverse(shape.inertia), static_cast<float>(setup.densities[kinds.size()]),
                     static_cast<int>(hull.faces - hull_faces_.data())});
    hull = {hull.loops + shape.loops.size(), hull.faces + hull.face_count, hull.edges + hull.edge_count};
  }
  kinds_.assign(kinds);
}

Grains Bed::view_of(const Arrays& arrays) const {
  return {arrays.places.data(), arrays.motions.data(), arrays.spins.data(), cells_.space, arrays.orientations.data(),
          arrays.tags.data(),   kinds_.data(),         laws_.data(),        is_shaped_};
}

void Bed::slacken(Collection<Float3>& springs) const {
  const Index count = lists_.pairs.items.count;
  executor_.fill(springs.resize(count), 0, count * sizeof(Float3));
}

void Bed::upload_laws(const Physics& physics) {
  std::vector<Law> laws(std::size_t{kKinds} * (kKinds + 1));
  for (std::size_t a = 0; a < physics.materials.size(); ++a) {
    for (std::size_t b = 0; b <= a; ++b)
      laws[a * (kKinds + 1) + b] = laws[b * (kKinds + 1) + a] =
          make_law(physics.is_hertz, physics.materials[a], physics.materials[b], false);
    laws[a * (kKinds + 1) + kKinds] = make_law(physics.is_hertz, physics.materials[a], physics.wall, true);
  }
  laws_.assign(laws);
  // A term may then reach 32 times the force that would crush the largest grain.
  float crushing = 0;
  for (const Law& law : laws)
    crushing = std::max(crushing, law.elastic_force(law.normal * law.stiffening(largest_, largest_), largest_));
  force_unit_ = std::ldexp(1.0F, std::ilogb(crushing) - 48);
}

void Bed::set_physics(const Physics& physics) {
  if (physics.is_hertz != physics_.is_hertz || physics.materials != physics_.materials || physics.wall != physics_.wall)
    upload_laws(physics);
  physics_ = physics;
  if (!has_couples_ && std::ranges::any_of(physics.materials, [](const Material& m) { return m.rolling > 0; })) {
    has_couples_ = true;
    slacken(lists_.couples);
  }
  if (const int changed = walls_.set_motions(physics.motions); changed != 0 && count() > 0) make_lists(changed);
}

void Bed::append(const NewGrain* grains, Index offered, Index taken) {
  if (taken == 0) return;
  const Index first = count();
  now_.extend(first + taken, has_orientations_);
  for_each(executor_, taken, AddGrains{this->grains(), grains, offered, taken, first, ledger_.inserted});
  ledger_.inserted += taken;
}

void Bed::add(std::span<const NewGrain> grains) {
  const Buffer<NewGrain> uploaded(executor_, grains);
  append(uploaded.data(), uploaded.size(), uploaded.size());
  make_lists();
}

Index Bed::feed(const Inlet& inlet, Index most, bool spreads, std::uint64_t seed, Index pulse) {
  Index taken = 0;
  {
    Buffer<std::uint8_t> is_taken(executor_, cell_count(inlet.sites));
    is_taken.fill_bytes(0);
    for_each(executor_, count(), MarkTakenSites{grains(), inlet, is_taken.data()});
    Rows<NewGrain> offered(executor_);
    collector_.collect(is_taken.size(), EmitNewGrains{inlet, walls(), is_taken.data(), seed, pulse}, offered);
    taken = std::min(most, offered.items.count);
    append(offered.items.data(), spreads ? offered.items.count : taken, taken);
    executor_.wait();
  }
  if (taken > 0) make_lists();
  return taken;
}

void Bed::hold_below(double level) {
  for_each(executor_, count(), HoldGrains{grains(), level});
  make_lists();
}

void Bed::make_lists(int closing_walls) {
  const Index before = count();
  const Departures gone =
      reduce(executor_, before, KeyByCell{grains(), cells_, 1 / mass_unit_, sorter_.prepare(before)});
  ledger_.gone.merge(gone);
  const Index staying = before - gone.removed - gone.lost;
  const KeyedValues order =
      sorter_.sort(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(cell_count(cells_.counts)))));
  spare_.extend(staying, has_orientations_);
  for_each(
      executor_, before,
      Reorder{grains(), view_of(spare_), order.values, staying, new_of_old_.resize(before), anchors_.resize(staying)});
  std::swap(now_, spare_);
  std::swap(lists_, old_lists_);

  for_each(executor_, cell_starts_.size(), FindCellStarts{order.keys, staying, cell_starts_.data()});
  collector_.collect(staying, EmitPairs{grains(), cells_, cell_starts_.data(), skin_}, lists_.pairs);
  if (is_shaped_ && pairs().count > INT32_MAX)
    throw TooLargeError("the polyhedra have over 2^31 neighbours in all. Use fewer grains");
  slacken(lists_.shears);
  if (has_couples_) slacken(lists_.couples);
  for_each(executor_, old_lists_.view().count,
           CarrySprings{grains(), cells_, old_lists_.view(), pairs(), lists_.pairs.ends.data(), new_of_old_.data()});

  collector_.collect(staying, EmitWallSlots{grains(), walls(), skin_, closing_walls}, lists_.wall_slots);
  index_lists();
  for_each_heavy(executor_, near_walls_.count,
                 CarryWallSlots{old_lists_.wall_slots.view(), wall_slots(), near_walls_.data(), order.values,
                                old_lists_.wall_slots.ends.count});
  progress_.travel = 0;
}

// What follows from the lists, and so is not part of the state.
void Bed::index_lists() {
  sums_.extend(count());
  collector_.collect(count(), EmitGrainsNearWalls{wall_slots()}, near_walls_);
}

// Few grains cannot fill a GPU, so several lanes share the facets of each.
int Bed::team_bits() const {
  if (!executor_.on_gpu()) return 0;
  const auto spare = static_cast<std::uint64_t>(256 * gpu_info().multiprocessors / (near_walls_.count + 1));
  return std::min(static_cast<int>(std::bit_width(spare)), 5);
}

void Bed::launch_step(const WallProgress& progress, int number) {
  const float torque_unit = std::ldexp(force_unit_, std::ilogb(largest_) + 1);
  const Step step{grains(),
                  {sums_.data(), 1 / force_unit_, 1 / torque_unit, force_unit_, torque_unit},
                  {last_turn_.data(), number, static_cast<float>(physics_.time_step)}};
  const PressWalls press_walls{step,
                               walls_.view(progress),
                               wall_slots(),
                               near_walls_.data(),
                               loads_.data(),
                               static_cast<float>(1 / impulse_unit()),
                               static_cast<float>(1 / wear_unit()),
                               team_bits()};
  const Index wall_items = near_walls_.count << press_walls.team_bits;
  const Double3 unit = cells_.space.unit;
  const Mover mover{step,
                    anchors_.data(),
                    skin_ / 2,
                    physics_.gravity.as<float>(),
                    static_cast<float>(1 / (1 + physics_.drag * physics_.time_step)),
                    (Double3{1 / unit.x, 1 / unit.y, 1 / unit.z} * physics_.time_step).as<float>()};
  const Order to_walls = near_walls_.count > 0 ? Order::Beside : Order::After;
  if (is_shaped_) {
    compact(executor_, {pairs().count}, PickClosePairs{step, pairs()}, close_pairs_.reset(pairs().count));
    for_each_heavy(executor_, wall_items, PressWallsWith<true>{press_walls});
    for_each_heavy(executor_, executor_.on_gpu() ? pairs().count : close_pairs_.size(),
                   PressPolyhedra{step, pairs(), close_pairs_.view()}, to_walls);
    return for_each_heavy(executor_, count(), MovePolyhedra{mover});
  }
  for_each_heavy(executor_, wall_items, PressWallsWith<false>{press_walls});
  if constexpr (kCudaBuilt) {
    if (executor_.on_gpu()) {
      return step_spheres_on_gpu(executor_, count(), {step, pairs()}, {mover}, to_walls);
    }
  }
  step_spheres_on_cpu(executor_.threads(), count(), lists_.pairs.ends.data(), {step, pairs()}, {mover});
}

void Bed::advance(Index steps) {
  std::vector<WallProgress> progress;
  while (steps > 0) {
    last_turn_.fill_bytes(0x7F);
    progress.assign(1, progress_);
    int launched = 0;
    do {
      launch_step(progress.back(), launched++);
      progress.push_back(walls_.stepped(progress.back(), physics_.time_step));
    } while (launched < std::min<Index>(steps, executor_.on_gpu() ? batch_ : 1) && progress.back().travel < skin_ / 2);
    const int last = last_turn_.to_host()[0];
    const int done = std::min(last, launched - 1) + 1;
    progress_ = progress[done];
    steps -= done;
    batch_ = last < launched ? std::max(batch_ * 3 / 4, done) : std::min(batch_ + 4, kLongestBatch);
    if (last < launched || progress_.travel >= skin_ / 2) make_lists();
  }
}

void Bed::list_state(StateVisitor& visitor) {
  visitor.value("inserted", ledger_.inserted);
  visitor.value("removed", ledger_.gone.removed);
  visitor.value("lost", ledger_.gone.lost);
  visitor.value("removed_mass", ledger_.gone.mass);
  visitor.host_array("wall_progress", reinterpret_cast<double*>(&progress_), sizeof(progress_) / sizeof(double));
  visitor.records("facet_loads", reinterpret_cast<int*>(loads_.data()), static_cast<Index>(loads_.bytes() / 4));
  list(visitor, "places", now_.places);
  list(visitor, "motions", now_.motions);
  list(visitor, "spins", now_.spins);
  list(visitor, "poses", now_.orientations);
  list(visitor, "tags", now_.tags);
  list(visitor, "anchors", anchors_);
  list(visitor, "pair_ends", lists_.pairs.ends);
  list(visitor, "pairs", lists_.pairs.items);
  list(visitor, "shears", lists_.shears);
  list(visitor, "couples", lists_.couples);
  list(visitor, "wall_slot_ends", lists_.wall_slots.ends);
  list(visitor, "wall_slots", lists_.wall_slots.items);
  Index has_couples = has_couples_ ? 1 : 0;
  visitor.value("has_couples", has_couples);
  has_couples_ = has_couples != 0;
  if (visitor.overwrites()) index_lists();
}

}  // namespace dynascope::granular
