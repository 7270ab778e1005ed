// glTF, through Assimp.
#include <assimp/commonMetaData.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/DefaultLogger.hpp>
#include <assimp/Importer.hpp>
#include <cstring>

#include "sim/base/binary.h"
#include "sim/formats/mesh/importer/readers.h"

namespace dynascope {
namespace {

// Assimp leaves out bad faces with only a warning.
struct DroppedFaces : Assimp::LogStream {
  void write(const char* message) override { any = any || std::strstr(message, "dropped") != nullptr; }
  bool any = false;
};

// Some writers do not pad a .glb's JSON to four bytes, and Assimp then misses the buffer that follows.
void check_and_pad(std::string& glb) {
  constexpr std::size_t kHeader = 20;
  if (glb.size() < kHeader || value_at<std::uint32_t>(glb, 8) != glb.size())
    throw InputError("its size is not the one that it declares; the file is truncated");
  const auto json = value_at<std::uint32_t>(glb, 12);
  if (json % 4 == 0 || kHeader + json + 8 > glb.size() || glb.compare(kHeader + json + 4, 3, "BIN") != 0) return;
  const std::uint32_t padding = 4 - json % 4;
  glb.insert(kHeader + json, padding, ' ');
  glb.replace(8, 4, bytes_of(static_cast<std::uint32_t>(glb.size())));
  glb.replace(12, 4, bytes_of(json + padding));
}

Mesh triangles_of(const aiMesh& source) {
  Mesh mesh;
  for (unsigned i = 0; i < source.mNumVertices; ++i)
    mesh.vertices.push_back({source.mVertices[i].x, source.mVertices[i].y, source.mVertices[i].z});
  for (unsigned i = 0; i < source.mNumFaces; ++i) {
    const auto corner = [&](int k) { return static_cast<int>(source.mFaces[i].mIndices[k]); };
    if (source.mFaces[i].mNumIndices == 3) mesh.triangles.push_back({corner(0), corner(1), corner(2)});
  }
  return mesh;
}

// Assimp names a node that has no name by its index.
std::string name_of(const aiScene& scene, const aiNode& node) {
  const std::string name = node.mName.C_Str();
  return name.starts_with("nodes[") && node.mNumMeshes > 0 ? scene.mMeshes[node.mMeshes[0]]->mName.C_Str() : name;
}

void add_nodes(GroupedMesh& whole, const aiScene& scene, const std::vector<const aiNode*>& nodes,
               const std::string& group, const Affine& outer) {
  std::vector<std::string> names;
  names.reserve(nodes.size());
  for (const aiNode* node : nodes) names.push_back(name_of(scene, *node));
  const std::vector<std::string> paths = member_paths(group, names);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const aiNode& node = *nodes[i];
    const aiMatrix4x4& m = node.mTransformation;
    const Affine placement =
        outer * Affine{{{{m.a1, m.b1, m.c1}, {m.a2, m.b2, m.c2}, {m.a3, m.b3, m.c3}}}, {m.a4, m.b4, m.c4}};
    for (unsigned k = 0; k < node.mNumMeshes; ++k)
      add_instance(whole, paths[i], triangles_of(*scene.mMeshes[node.mMeshes[k]]), placement);
    add_nodes(whole, scene, {node.mChildren, node.mChildren + node.mNumChildren}, paths[i], placement);
  }
}

}  // namespace

GroupedMesh read_gltf(std::string bytes) {
  const bool is_binary = bytes.starts_with("glTF");
  if (is_binary) check_and_pad(bytes);
  auto* dropped = new DroppedFaces;  // the logger owns it
  Assimp::DefaultLogger::create("", Assimp::Logger::NORMAL, 0)->attachStream(dropped, Assimp::Logger::Warn);
  Assimp::Importer importer;
  const aiScene* scene = importer.ReadFileFromMemory(bytes.data(), bytes.size(), aiProcess_ValidateDataStructure,
                                                     is_binary ? "glb" : "gltf");
  const std::string error = importer.GetErrorString();
  if (error.find("referenced file") != std::string::npos)
    throw InputError("its buffers are in other files, which are not read. Export it as .glb, or with them embedded");
  // Assimp falls back on any format that it knows, whose unit and axes would differ.
  aiString format;
  if (scene != nullptr && scene->mMetaData != nullptr) scene->mMetaData->Get(AI_METADATA_SOURCE_FORMAT, format);
  if (scene == nullptr || std::strstr(format.C_Str(), "glTF") == nullptr) {
    const bool is_specific = !error.empty() && error.find("magic") == std::string::npos;
    throw InputError("it is damaged, truncated or not glTF" + (is_specific ? ": " + error : ""));
  }
  if (dropped->any) throw InputError("some of its faces name vertices that are not there; the file is damaged");

  GroupedMesh whole{.metres = 1};
  const Affine y_up_to_z_up{{{{1, 0, 0}, {0, 0, 1}, {0, -1, 0}}}};
  const aiNode* root = scene->mRootNode;
  std::vector<const aiNode*> tops = {root};
  // Assimp puts several top nodes under one of its own.
  if (root->mName == aiString("ROOT") && root->mNumMeshes == 0 && root->mTransformation == aiMatrix4x4())
    tops.assign(root->mChildren, root->mChildren + root->mNumChildren);
  add_nodes(whole, *scene, tops, "", y_up_to_z_up);
  return whole;
}

}  // namespace dynascope
