// The network as it is drawn and written: its living units, numbered from 0 in the order of their slots.
#pragma once

#include "kernels/core/network.h"
#include "kernels/core/random.h"
#include "kernels/neural_gas/nearest.h"
#include "kernels/neural_gas/one_ring_kernels.h"

namespace dynascope::neural_gas {

// From the network's coordinates to the file's.
struct WorldTransform {
  Double3 centre;
  double scale = 1;

  HOST_DEVICE Double3 operator()(Float3 p) const { return centre + p.as<double>() * scale; }
};

struct EmitAlive {
  using Item = int;
  const Unit* units;

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    if (units[i].is_alive()) emit(static_cast<int>(i));
  }
};

struct NumberSlots {
  const int* slots;
  int* numbers;

  HOST_DEVICE void operator()(Index i) const { numbers[slots[i]] = static_cast<int>(i); }
};

struct EmitEdges {
  using Item = Segment;
  const Links* links;
  const int* numbers;

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    links[i].for_each([&](int j) {
      if (i < j) emit(Segment{numbers[i], numbers[j]});
    });
  }
};

struct LinkGraph {
  const Links* links;

  template <class Visit>
  HOST_DEVICE void operator()(int i, Visit visit) const {
    // Random weights keep the chains of hooked roots short.
    links[i].for_each([&](int j) { visit(j, static_cast<float>(scrambled(i ^ j) >> 8U) * 0x1p-24F, false); });
  }
};

// Clusters are numbered by their lowest slots, so they keep their colours from step to step.
struct FindLowestSlots {
  const Root* roots;
  int* lowest;

  HOST_DEVICE void operator()(Index i) const {
    int& own = lowest[roots[i].vertex()];
    if (i < atomic_read(own)) atomic_min(own, static_cast<int>(i));
  }
};

struct EmitClusters {
  using Item = int;
  const Unit* units;
  const Root* roots;
  const int* lowest;

  template <class Emit>
  HOST_DEVICE void operator()(Index i, Emit emit) const {
    if (units[i].is_alive() && lowest[roots[i].vertex()] == i) emit(roots[i].vertex());
  }
};

// Sums over the points that are nearest to a unit.
struct Appearance {
  Index colour[3];
  Index normal[3];
  Index count;
};

struct SumAppearance {
  Nearest nearest;
  const Point* points;
  Appearance* appearances;

  HOST_DEVICE void operator()(Index i) const {
    const Point point = points[i];
    Appearance& own = appearances[TwoNearest::unit(nearest(point.position).first)];
    for (int k = 0; k < 3; ++k) {
      atomic_add(own.colour[k], Index{point.colour >> 8 * k & 255U});
      atomic_add(own.normal[k], Index{unpacked_normal(point.normal)[k]});
    }
    atomic_add(own.count, Index{1});
  }
};

// A unit with no points of its own takes its neighbours'.
struct AverageAppearance {
  const Links* links;
  const Appearance* appearances;
  float* colours;
  Float3* normals;

  HOST_DEVICE void operator()(Index i) const {
    Appearance sum = appearances[i];
    if (sum.count == 0) {
      links[i].for_each([&](int j) {
        for (int k = 0; k < 3; ++k)
          sum.colour[k] += appearances[j].colour[k], sum.normal[k] += appearances[j].normal[k];
        sum.count += appearances[j].count;
      });
    }
    Index colour = 0;
    for (int k = 0; k < 3; ++k) colour |= (sum.count > 0 ? (sum.colour[k] + sum.count / 2) / sum.count : 128) << 8 * k;
    colours[i] = static_cast<float>(colour);
    normals[i] = direction_of(Vec3<Index>{sum.normal[0], sum.normal[1], sum.normal[2]}.as<float>());
  }
};

struct WriteUnits {
  enum Column : std::uint8_t { Colour, Height, Cluster, Spacing, NormalX, NormalY, NormalZ, Columns };
  NetworkArrays net;
  const int* slots;
  Index count;
  WorldTransform to_world;
  const Root* roots;
  const int* cluster_numbers;  // by root
  // Each of these three may be null.
  const float* colours;
  const Float3* normals;
  const OneRing* rings;
  Double3* points;
  float* columns;

  HOST_DEVICE void operator()(Index n) const {
    const int i = slots[n];
    const auto put = [&](int column, float value) { columns[column * count + n] = value; };
    float span = 0;
    float degree = 0;
    net.links[i].for_each([&](int j) {
      span += length(net.units[j].position - net.units[i].position);
      ++degree;
    });
    Float3 normal = normals != nullptr ? normals[i] : Float3{};
    if (rings != nullptr && squared(normal) == 0) normal = rings[i].normal;
    points[n] = to_world(net.units[i].position);
    put(Colour, colours != nullptr ? colours[i] : 0);
    put(Height, static_cast<float>(points[n].z));
    put(Cluster, static_cast<float>(cluster_numbers[roots[i].vertex()] + 1));
    put(Spacing, static_cast<float>(to_world.scale * span / max(degree, 1.0F)));
    for (int axis = 0; axis < 3; ++axis) put(NormalX + axis, normal[axis]);
  }
};

// Every `stride`th point, with its colour and then its height.
struct WriteCloud {
  const Point* from;
  Index stride;
  Index count;
  WorldTransform to_world;
  Double3* points;
  float* columns;

  HOST_DEVICE void operator()(Index i) const {
    points[i] = to_world(from[i * stride].position);
    columns[i] = static_cast<float>(from[i * stride].colour);
    columns[count + i] = static_cast<float>(points[i].z);
  }
};

struct WriteMoved {
  const Float3* from;
  Matrix<float> rotation;
  Float3 translation;
  WorldTransform to_world;
  Double3* points;

  HOST_DEVICE void operator()(Index i) const { points[i] = to_world(rotation * from[i] + translation); }
};

}  // namespace dynascope::neural_gas
