#include "kernels/granular/bed.h"

#include <algorithm>
#include <bit>
#include <string>

#include "kernels/core/error.h"
#include "kernels/granular/heavy_launch.h"

namespace dynascope::granular {
namespace {

constexpr int kLongestBatch = 64;

// A small bed has large grains and long steps, and its lists would otherwise last only a few.
double skin_for(const BedSetup& setup) {
  double skin = (setup.expected < 100'000 ? 0.6 : 0.3) * setup.smallest;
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
  for (double width = 1.0001 * reach;; width *= 1.1) {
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

void Bed::Arrays::extend(Index count) {
  places.extend(count);
  motions.extend(count);
  spins.extend(count);
}

Bed::Bed(Executor& executor, const BedSetup& setup)
    : executor_(executor),
      cells_(cells_for(setup)),
      is_shaped_(std::ranges::any_of(setup.shapes, [](const Shape& shape) { return !shape.faces.empty(); })),
      has_couples_(is_shaped_),
      skin_(static_cast<float>(skin_for(setup))),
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
      next_(executor),
      poses_(executor),
      spare_poses_(executor),
      tags_(executor),
      spare_tags_(executor),
      anchors_(executor),
      lists_(executor),
      old_lists_(executor),
      near_walls_(executor),
      new_of_old_(executor),
      pairs_(executor),
      wrenches_(executor),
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

Grains Bed::view_of(const Arrays& arrays, const Collection<Pose>& poses, const Collection<Tag>& tags) const {
  return {{arrays.places.data(), arrays.motions.data(), arrays.spins.data()},
          cells_.space,
          poses.data(),
          tags.data(),
          kinds_.data(),
          laws_.data()};
}

void Bed::clear_couples(Lists& lists) const {
  if (!has_couples_) return;
  executor_.fill(lists.couples.resize(lists.neighbours.items.count), 0, lists.neighbours.items.count * sizeof(Float3));
}

void Bed::set_physics(const Physics& physics) {
  if (physics.is_hertz != physics_.is_hertz || physics.materials != physics_.materials ||
      physics.wall != physics_.wall) {
    std::vector<Law> laws(std::size_t{kKinds} * (kKinds + 1));
    for (std::size_t a = 0; a < physics.materials.size(); ++a) {
      for (std::size_t b = 0; b <= a; ++b)
        laws[a * (kKinds + 1) + b] = laws[b * (kKinds + 1) + a] =
            make_law(physics.is_hertz, physics.materials[a], physics.materials[b], false);
      laws[a * (kKinds + 1) + kKinds] = make_law(physics.is_hertz, physics.materials[a], physics.wall, true);
    }
    laws_.assign(laws);
  }
  physics_ = physics;
  if (!has_couples_ && std::ranges::any_of(physics.materials, [](const Material& m) { return m.rolling > 0; })) {
    has_couples_ = true;
    clear_couples(lists_);
  }
  if (const int changed = walls_.set_motions(physics.motions); changed != 0 && count() > 0) make_lists(changed);
}

void Bed::append(const NewGrain* grains, Index offered, Index taken) {
  if (taken == 0) return;
  const Index first = count();
  now_.extend(first + taken);
  tags_.extend(count());
  if (is_shaped_) poses_.extend(count());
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

void Bed::make_lists(int closing_walls) {
  const Index before = count();
  const Departures gone =
      reduce(executor_, before, KeyByCell{grains(), cells_, 1 / mass_unit_, sorter_.prepare(before)});
  ledger_.gone.merge(gone);
  const Index staying = before - gone.removed - gone.lost;
  const KeyedValues order =
      sorter_.sort(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(cell_count(cells_.counts)))));
  next_.extend(staying);
  spare_tags_.resize(staying);
  if (is_shaped_) spare_poses_.resize(staying);
  for_each(executor_, before,
           Reorder{grains(), view_of(next_, spare_poses_, spare_tags_), order.values, staying,
                   new_of_old_.resize(before), anchors_.resize(staying)});
  std::swap(now_, next_);
  std::swap(poses_, spare_poses_);
  std::swap(tags_, spare_tags_);
  std::swap(lists_, old_lists_);

  for_each(executor_, cell_starts_.size(), FindCellStarts{order.keys, staying, cell_starts_.data()});
  collector_.collect(staying, EmitNeighbours{now_.places.data(), cells_, cell_starts_.data(), skin_},
                     lists_.neighbours);
  collector_.collect(staying, EmitWallSlots{grains(), walls(), skin_, closing_walls}, lists_.wall_slots);
  clear_couples(lists_);
  for_each(executor_, staying,
           CarrySprings{old_lists_.view(), lists_.view(), order.values, new_of_old_.data(),
                        old_lists_.neighbours.ends.count});
  progress_.travel = 0;
  index_lists();
}

// What follows from the lists, and so is not part of the state.
void Bed::index_lists() {
  next_.extend(count());
  collector_.collect(count(), EmitGrainsNearWalls{lists_.wall_slots.view()}, near_walls_);
  if (!is_shaped_) return;
  const Index slots = lists_.neighbours.items.count;
  if (slots > INT32_MAX) throw TooLargeError("the polyhedra have over 2^31 neighbours in all. Use fewer grains");
  collector_.collect(count(), EmitPairs{lists_.neighbours.view(), tags_.data()}, pairs_);
  wrenches_.resize(slots);
}

void Bed::launch_step(const WallProgress& progress, int number) {
  const Turn turn{last_turn_.data(), number, static_cast<float>(physics_.time_step)};
  const ContactArrays lists = lists_.view();
  const PressWalls press{grains(),
                         walls_.view(progress),
                         lists.wall_slots,
                         near_walls_.data(),
                         loads_.data(),
                         static_cast<float>(1 / impulse_unit()),
                         static_cast<float>(1 / wear_unit()),
                         turn};
  const Double3 unit = cells_.space.unit;
  const Mover mover{view_of(next_, poses_, tags_),
                    lists.wall_slots,
                    anchors_.data(),
                    skin_ / 2,
                    physics_.gravity.as<float>(),
                    static_cast<float>(1 / (1 + physics_.drag * physics_.time_step)),
                    (Double3{1 / unit.x, 1 / unit.y, 1 / unit.z} * physics_.time_step).as<float>()};
  if (!is_shaped_) {
    for_each_heavy(executor_, near_walls_.count, PressWallsWith<false>{press});
    for_each_heavy(executor_, count(), StepSpheres{grains(), lists.neighbours, lists.couples, mover, turn});
    return;
  }
  for_each_heavy(executor_, near_walls_.count, PressWallsWith<true>{press});
  const Pairs pairs{grains(), pairs_.data(), lists.neighbours.items, lists.couples, wrenches_.data(), turn};
  sift(executor_, {pairs_.count}, PickClosePairs{pairs}, close_pairs_.reset(pairs_.count));
  for_each_heavy(executor_, executor_.on_gpu() ? pairs_.count : close_pairs_.size(),
                 PressPairs{pairs, close_pairs_.view()});
  for_each_heavy(executor_, count(), StepPolyhedra{grains(), lists.neighbours, wrenches_.data(), mover, turn});
}

void Bed::advance(Index steps) {
  std::vector<WallProgress> progress;
  while (steps > 0) {
    last_turn_.fill_bytes(0x7F);
    progress.assign(1, progress_);
    int launched = 0;
    do {
      launch_step(progress.back(), launched++);
      std::swap(now_, next_);
      progress.push_back(walls_.stepped(progress.back(), physics_.time_step));
    } while (launched < std::min<Index>(steps, executor_.on_gpu() ? batch_ : 1) && progress.back().travel < skin_ / 2);
    const int last = last_turn_.to_host()[0];
    const int done = std::min(last, launched - 1) + 1;
    if ((launched - done) % 2 == 1) std::swap(now_, next_);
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
  list(visitor, "poses", poses_);
  list(visitor, "tags", tags_);
  list(visitor, "anchors", anchors_);
  list(visitor, "neighbour_ends", lists_.neighbours.ends);
  list(visitor, "neighbours", lists_.neighbours.items);
  list(visitor, "couples", lists_.couples);
  list(visitor, "wall_slot_ends", lists_.wall_slots.ends);
  list(visitor, "wall_slots", lists_.wall_slots.items);
  Index has_couples = has_couples_ ? 1 : 0;
  visitor.value("has_couples", has_couples);
  has_couples_ = has_couples != 0;
  if (visitor.overwrites()) index_lists();
}

}  // namespace dynascope::granular
