// Inlets and outlets that face any way.
//
// Each is flat, and has a raster of points half a cell apart. The links that meet it bounce back half-way, at the
// velocity of the point under their middle. So the mass that passes is known exactly, however the opening lies in the
// grid.
//
// At a given pressure, that velocity follows from the sound wave that arrives from inside (Thompson, J. Comput. Phys.
// 68, 1987).
#pragma once

#include "kernels/fluid/cell_kernels.h"

namespace dynascope::fluid {

constexpr float kSoundSpeed = 0.57735027F;

// A value at the start and the end of some steps.
struct Ramp {
  float from = 0;
  float to = 0;

  [[nodiscard]] HOST_DEVICE float at(float progress) const { return from + (to - from) * progress; }
  bool operator==(const Ramp&) const = default;
};

struct OpeningFrame {
  static constexpr float kPitch = 0.5F;
  Float3 origin;  // the raster's first point
  Float3 across;
  Float3 up;
  Float3 inward;
  int width = 0;
  int height = 0;
  int first = 0;        // the index of its first point
  float tolerance = 0;  // how far from its plane a link may meet the wall

  [[nodiscard]] HOST_DEVICE Float3 position(Index point) const {
    const int own = static_cast<int>(point) - first;
    const int row = own / width;
    return origin + (across * static_cast<float>(own - row * width) + up * static_cast<float>(row)) * kPitch;
  }
};

struct OpeningDrive {
  enum class Kind : std::uint8_t {
    Speed,
    PressureInlet,  // with a fixed profile, since the flow inside cannot say how fluid arrives
    PressureOutlet,
  };
  Kind kind = Kind::Speed;
  Ramp value;              // the speed inwards where the profile is 1, or the density
  float area = 0;          // of its links
  float profile_flow = 0;  // what its profile lets in

  bool operator==(const OpeningDrive&) const = default;
};

struct OpeningPoint {
  int opening;
  float inset;  // its distance within the outline
};

struct OpeningsView {
  int count = 0;
  const OpeningFrame* frames = nullptr;
  const OpeningDrive* drives = nullptr;
  const OpeningPoint* points = nullptr;
  const Ramp* profiles = nullptr;
  Int3* links = nullptr;  // for each point, the sum of its links' directions times 36 times their weights
  Float3* lagged = nullptr;
  Float3* velocities = nullptr;

  // Its product with a velocity is the mass that leaves in a step.
  [[nodiscard]] HOST_DEVICE Float3 area_of(Index point) const { return links[point].as<float>() * (1.0F / 6); }
};

// Flows are scaled up, for the sake of creeping ones.
struct FlowSum {
  static constexpr float kScale = 1024;
  ExactSum sum;

  // Every thread of a warp must call it on the same sum.
  HOST_DEVICE void add(float term) {
    ExactSum scaled;
    scaled.add(term * kScale);
    atomic_add(sum, scaled);
  }
  HOST_DEVICE void merge(const FlowSum& other) { sum.merge(other.sum); }
  [[nodiscard]] HOST_DEVICE double value() const { return sum.value() / kScale; }
};

// Gives the links of walls that meet an opening to that.
struct AssignOpenings {
  OpeningsView openings;
  WallList list;

  [[nodiscard]] HOST_DEVICE bool covers(const OpeningFrame& frame, Float3 offset) const {
    // Interpolation rounds the outline's corners off.
    constexpr float kMargin = 0.15F;
    const float u = dot(offset, frame.across) / OpeningFrame::kPitch;
    const float v = frame.height > 1 ? dot(offset, frame.up) / OpeningFrame::kPitch : 0;
    if (u < 0 || v < 0 || u >= static_cast<float>(frame.width - 1) || v > static_cast<float>(frame.height - 1))
      return false;
    const auto in_row = [&](int row) {
      const OpeningPoint* near = openings.points + frame.first + row * frame.width + static_cast<int>(u);
      return near[0].inset + (near[1].inset - near[0].inset) * (u - floorf(u));
    };
    const float low = in_row(static_cast<int>(v));
    return low + (in_row(min(static_cast<int>(v) + 1, frame.height - 1)) - low) * (v - floorf(v)) > -kMargin;
  }

  HOST_DEVICE void operator()(Index i) const {
    for (int k = 0; k < openings.count; ++k) {
      const OpeningFrame frame = openings.frames[k];
      const Float3 offset = list.cells[i].position().as<float>() - frame.origin;
      if (fabsf(dot(offset, frame.inward)) > frame.tolerance + 1.5F) continue;
      list.for_each_link(i, [&](int out, Index at) {
        const Link link = list.links.items[at];
        const Float3 c = velocity_of(out).as<float>();
        const Float3 hit = offset + c * link.fraction();
        const bool is_wall = link.kind() == Boundary::Wall || link.kind() == Boundary::Slip ||
                             (link.kind() == Boundary::Body && link.body() != kDrawnBody);
        if (!is_wall || dot(c, frame.inward) > -1e-4F || fabsf(dot(hit, frame.inward)) > frame.tolerance ||
            !covers(frame, hit))
          return;
        const auto nearest = [&](Float3 axis, int size) {
          return clamp(static_cast<int>(floorf(dot(offset + c * 0.5F, axis) / OpeningFrame::kPitch + 0.5F)), 0,
                       size - 1);
        };
        list.links.items[at] = Link::to(Boundary::Opening, frame.first + nearest(frame.up, frame.height) * frame.width +
                                                               nearest(frame.across, frame.width));
      });
    }
  }
};

struct CountOpeningLinks {
  Int3* links;
  WallList list;
  int dimensions;

  HOST_DEVICE void operator()(Index i) const {
    list.for_each_link(i, [&](int out, Index at) {
      const Link link = list.links.items[at];
      if (link.kind() != Boundary::Opening) return;
      const Int3 term = velocity_of(out) * static_cast<int>(rintf(36 * weight_of(out, dimensions)));
      UNROLL
      for (int axis = 0; axis < 3; ++axis) atomic_add(links[link.body()][axis], term[axis]);
    });
  }
};

// Reads the flow a little way inside an opening, clear of its staircase.
struct OpeningProbe {
  static constexpr float kDepth = 2;
  FlowReader reader;
  Slab own;

  [[nodiscard]] HOST_DEVICE bool is_own(Float3 place) const {
    const int layer = clamp(static_cast<int>(floorf(place[own.axis] + 0.5F)), 0, own.cells[own.axis] - 1);
    return layer >= own.first && layer < own.past;
  }
  // Returns the share of fluid round the place.
  HOST_DEVICE float read(Float3 place, Sample& found) const {
    return reader.interpolate(place, [](Int3 /*cell*/) { return true; }, found);
  }
};

// The first pass before a step: each point's own velocity, and each opening's outflow. Other ranks' points are zeroed.
struct SampleOpenings {
  OpeningsView openings;
  OpeningProbe probe;
  float progress;
  FlowSum* outflows;

  [[nodiscard]] HOST_DEVICE Float3 velocity(Index i, Float3 inward, Float3 place, const OpeningDrive& drive) const {
    // The wave is read before it arrives. Without this much lag, its echo would be stronger than it.
    constexpr float kBlend = 1 / (1 + OpeningProbe::kDepth / kSoundSpeed);
    if (drive.kind == OpeningDrive::Kind::Speed) {
      const Ramp profile = openings.profiles[i];
      return inward * Ramp{drive.value.from * profile.from, drive.value.to * profile.to}.at(progress);
    }
    Sample inside;
    const float share = probe.read(place, inside);
    if (share == 0) return {};
    const Float3 u = inside.velocity * share;
    const float entering = dot(u, inward);
    const bool is_outlet = drive.kind == OpeningDrive::Kind::PressureOutlet;
    // Backflow comes straight in from rest, so that it brings no energy.
    const float density = drive.value.at(progress) - (is_outlet && entering > 0 ? 1.5F * entering * entering : 0);
    const Float3 wanted =
        (is_outlet && entering < 0 ? u : inward * entering) - inward * (kSoundSpeed * (inside.density - density));
    return openings.lagged[i] + (wanted - openings.lagged[i]) * kBlend;
  }

  HOST_DEVICE void operator()(Index i) const {
    const int k = openings.points[i].opening;
    const OpeningFrame& frame = openings.frames[k];
    const Float3 place = frame.position(i) + frame.inward * OpeningProbe::kDepth;
    const bool is_used = !(openings.links[i] == Int3{}) && probe.is_own(place);
    const Float3 u = is_used ? velocity(i, frame.inward, place, openings.drives[k]) : Float3{};
    openings.lagged[i] = u;
    outflows[k].add(dot(openings.area_of(i), u));
  }
};

// The second pass. In a closed domain any net outflow is sound, and the openings with a pressure let that out.
struct FinishOpenings {
  OpeningsView openings;
  const FlowSum* outflows;
  FlowSum* next_outflows;
  float per_net_outflow;     // 1 / twice the area of those openings, or 0
  ExactSum* tunnel_outflow;  // null unless this rank adds to it
  double* admitted;          // the net mass that has entered
  float* slowing;            // the speed that is taken from their outflow

  HOST_DEVICE void operator()(Index i) const {
    FlowSum net;
    for (int k = 0; k < openings.count; ++k) net.merge(outflows[k]);
    const float slower = static_cast<float>(net.value()) * per_net_outflow;
    if (i < openings.count) next_outflows[i] = {};
    if (i == 0) {
      *slowing = slower;
      *admitted -= net.value() * (per_net_outflow > 0 ? 0.5 : 1);
    }
    if (i == 0 && tunnel_outflow != nullptr) tunnel_outflow->add(static_cast<float>(net.value()));
    const int k = openings.points[i].opening;
    const OpeningDrive& drive = openings.drives[k];
    const Float3 inward = openings.frames[k].inward;
    Float3 u = openings.lagged[i];
    if (drive.kind == OpeningDrive::Kind::PressureOutlet) u = u + inward * slower;
    if (drive.kind == OpeningDrive::Kind::PressureInlet && drive.profile_flow > 0) {
      const float inflow = slower * drive.area - static_cast<float>(outflows[k].value());
      u = inward * (openings.profiles[i].to * inflow / drive.profile_flow);
    }
    openings.velocities[i] = u;
  }
};

struct OpeningSums {
  FlowSum area;
  FlowSum profile_flow;
  FlowSum inflow;     // in the last step
  FlowSum weight[2];  // of the densities at one depth and at twice that
  FlowSum density[2];

  // The mean, extrapolated to the opening. NaN where no fluid lies before it.
  [[nodiscard]] double face_density() const {
    const double near = density[0].value() / weight[0].value();
    return weight[1].value() > 0 ? 2 * near - density[1].value() / weight[1].value() : near;
  }
  void merge(const OpeningSums& other) {
    area.merge(other.area);
    profile_flow.merge(other.profile_flow);
    inflow.merge(other.inflow);
    for (int k = 0; k < 2; ++k) {
      weight[k].merge(other.weight[k]);
      density[k].merge(other.density[k]);
    }
  }
};

struct MeasureOpenings {
  OpeningsView openings;
  OpeningProbe probe;
  OpeningSums* sums;

  HOST_DEVICE void operator()(Index i) const {
    const int k = openings.points[i].opening;
    const OpeningFrame& frame = openings.frames[k];
    const Float3 facing = openings.area_of(i) * (probe.is_own(frame.position(i)) ? -1.0F : 0.0F);
    sums[k].area.add(dot(facing, frame.inward));
    sums[k].profile_flow.add(dot(facing, frame.inward) * openings.profiles[i].to);
    sums[k].inflow.add(dot(facing, openings.velocities[i]));
    const float area = -dot(openings.area_of(i), frame.inward);
    for (int depth = 0; depth < 2; ++depth) {
      const Float3 place = frame.position(i) + frame.inward * (OpeningProbe::kDepth * static_cast<float>(depth + 1));
      Sample inside;
      const float weight = area > 0 && probe.is_own(place) ? area * probe.read(place, inside) : 0;
      sums[k].weight[depth].add(weight);
      sums[k].density[depth].add(weight * inside.density);
    }
  }
};

}  // namespace dynascope::fluid
