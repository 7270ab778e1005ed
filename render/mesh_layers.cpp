#include "render/mesh_layers.h"

#include <glm/geometric.hpp>

#include "sim/base/parallel.h"

namespace dynascope {
namespace {

// More triangles than this are a few pixels each, so that their facets hardly show.
constexpr Index kMaxSmooth = Index{1} << 17U;

// As in mesh.glsl.
struct Vertex {
  glm::vec4 position;
  glm::vec4 normal;
};

glm::vec3 to_floats(Double3 v) { return {v.x, v.y, v.z}; }

// Smooth across gentle folds and sharp across creases, whatever the triangles' winding.
std::vector<Vertex> shaded_vertices(const Mesh& mesh) {
  constexpr float kCrease = 0.8F;
  constexpr std::size_t kMaxNeighbours = 128;
  std::vector<glm::vec3> normals;
  std::vector<std::vector<int>> around(mesh.vertices.size());
  for (const auto& triangle : mesh.triangles) {
    const Double3 n = mesh.area_vector(std::ssize(normals));
    const Double3 unit = n * (1 / std::max(length(n), 1e-300));
    for (const int corner : triangle) {
      if (around[corner].size() < kMaxNeighbours) around[corner].push_back(static_cast<int>(normals.size()));
    }
    normals.emplace_back(unit.x, unit.y, unit.z);
  }
  std::vector<Vertex> vertices;
  vertices.reserve(3 * normals.size());
  for (std::size_t t = 0; t < normals.size(); ++t) {
    for (const int corner : mesh.triangles[t]) {
      glm::vec3 sum = normals[t] * 1e-3F;
      for (const int other : around[corner]) {
        const float agreement = glm::dot(normals[t], normals[other]);
        if (std::abs(agreement) > kCrease) sum += agreement > 0 ? normals[other] : -normals[other];
      }
      vertices.push_back(
          {{to_floats(mesh.vertices[corner] - mesh.vertices[0]), 1}, {sum / std::max(glm::length(sum), 1e-9F), 0}});
    }
  }
  return vertices;
}

// From the vertices that were sent to the stage.
glm::mat4 placement_of(const PlacedMesh& placed, const DomainTransform& transform) {
  glm::mat4 matrix(1);
  for (int axis = 0; axis < 3; ++axis)
    matrix[axis] = {to_floats(placed.pose.rotation * unit_step(axis).as<double>() * transform.scale), 0};
  matrix[3] = {transform.point(placed.pose.to_world(placed.mesh->vertices[0])), 1};
  return matrix;
}

template <class Item>
void send_items(GLuint buffer, Index first, std::span<const Item> items) {
  glNamedBufferSubData(buffer, first * static_cast<Index>(sizeof(Item)), static_cast<Index>(items.size_bytes()),
                       items.data());
}

}  // namespace

MeshLayers::MeshLayers() : program_("mesh"), no_attributes_(make_vertex_array()) {}

Index MeshLayers::send_smooth(const Mesh& mesh, Sent& sent) {
  constexpr Index kCostOfShading = 16;
  const std::vector<Vertex> vertices = shaded_vertices(mesh);
  sent = {make_buffer(vertices.size() * sizeof(Vertex), vertices.data()), {}, 0, std::ssize(mesh.triangles)};
  return kCostOfShading * sent.triangle_count;
}

Index MeshLayers::send_more(const Mesh& mesh, Sent& sent, Index budget) {
  if (sent.vertices == 0)
    sent = {make_buffer(mesh.vertices.size() * sizeof(glm::vec3)), make_buffer(mesh.triangles.size() * sizeof(Int3))};
  const Index vertices = std::min(budget, std::ssize(mesh.vertices) - sent.vertex_count);
  send_items<glm::vec3>(sent.vertices, sent.vertex_count, parallel_map(vertices, [&](Index i) {
                          return to_floats(mesh.vertices[sent.vertex_count + i] - mesh.vertices[0]);
                        }));
  sent.vertex_count += vertices;
  const Index triangles = std::min(budget - vertices, std::ssize(mesh.triangles) - sent.triangle_count);
  send_items(sent.triangles, sent.triangle_count, std::span(mesh.triangles).subspan(sent.triangle_count, triangles));
  sent.triangle_count += triangles;
  return vertices + triangles;
}

void MeshLayers::prepare(const std::vector<DrawableLayer>& layers, Index budget) {
  auto earlier = std::exchange(sent_, {});
  is_complete_ = true;
  for (const DrawableLayer& layer : layers) {
    for (const PlacedMesh& placed : layer.meshes) {
      sent_.insert(earlier.extract(placed.mesh));
      Sent& sent = sent_[placed.mesh];
      const Index count = std::ssize(placed.mesh->triangles);
      if (sent.triangle_count < count && budget > 0)
        budget -= count <= kMaxSmooth ? send_smooth(*placed.mesh, sent) : send_more(*placed.mesh, sent, budget);
      is_complete_ &= sent.triangle_count == count;
    }
  }
}

void MeshLayers::draw(const std::vector<DrawableLayer>& layers, const DomainTransform& transform,
                      std::vector<ShapeSet>& sets) const {
  glBindVertexArray(no_attributes_);
  program_.use();
  for (const DrawableLayer& layer : layers) {
    if (!layer.meshes.empty()) layer.set_paint(program_, "paint");
    for (const PlacedMesh& placed : layer.meshes) {
      const Sent& sent = sent_.at(placed.mesh);
      if (sent.triangle_count == 0) continue;
      if (sent.triangles != 0) {
        sets.push_back({&layer, sent.triangle_count, sent.vertices, sent.triangles, placement_of(placed, transform)});
        continue;
      }
      program_.set("placement", placement_of(placed, transform));
      glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, sent.vertices);
      glDrawArrays(GL_TRIANGLES, 0, static_cast<GLsizei>(3 * sent.triangle_count));
    }
  }
}

}  // namespace dynascope
