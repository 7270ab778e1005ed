// dynascope-import reads the meshes that need a large library (see importer_protocol.h).
//
// Those libraries are slow to load, and can crash or loop on a damaged file. In a process of their own they cost
// nothing until they are needed, and cannot take a running scene down.
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <iostream>
#include <sstream>

#include "sim/formats/mesh/importer/readers.h"
#include "sim/formats/mesh/importer_protocol.h"

namespace dynascope {
namespace {

void lower_limit(int resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, most);
  setrlimit(resource, &limit);
}

GroupedMesh read_input(const std::string& extension) {
  std::ostringstream input;
  input << std::cin.rdbuf();
  std::string bytes = std::move(input).str();
  if (bytes.empty()) throw InputError("the file is empty");
  if (extension == ".glb" || extension == ".gltf") return read_gltf(std::move(bytes));
  if (extension == ".3mf") return read_3mf(bytes);
  return extension == ".vtk" ? read_legacy_vtk(bytes) : read_step(bytes);
}

bool write_answer(std::FILE* output, const GroupedMesh& read) {
  const auto put = [&](const auto* values, std::size_t count) {
    return count == 0 || std::fwrite(values, sizeof(*values), count, output) == count;
  };
  const Mesh& mesh = read.mesh;
  const ImportHeader header{read.metres.value_or(0), mesh.vertices.size(), mesh.triangles.size(), read.groups.size()};
  return put(&header, 1) && put(mesh.vertices.data(), header.vertices) &&
         put(mesh.triangles.data(), header.triangles) &&
         std::ranges::all_of(read.groups, [&](const GroupedMesh::Group& group) {
           const ImportGroup entry{group.first_triangle, group.name.size()};
           return put(&entry, 1) && put(group.name.data(), group.name.size());
         });
}

int answer(const std::string& extension) {
  // The libraries print to the standard output.
  std::FILE* output = fdopen(dup(STDOUT_FILENO), "w");
  if (output == nullptr) return 1;
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::ios::sync_with_stdio(false);
  lower_limit(RLIMIT_CORE, 0);
  lower_limit(RLIMIT_CPU, kImportSeconds);
  lower_limit(RLIMIT_DATA, kImportGibibytes << 30U);
  // No file or socket can now be opened, whatever the input refers to.
  lower_limit(RLIMIT_NOFILE, 0);
  std::string refusal;
  bool is_written = false;
  try {
    is_written = write_answer(output, read_input(extension));
  } catch (const std::bad_alloc&) {
    refusal = "reading it needs over the limit of " + std::to_string(kImportGibibytes) + " GiB, or it is damaged";
  } catch (const std::exception& error) {
    refusal = error.what();
  }
  if (!refusal.empty()) is_written = std::fputs(refusal.c_str(), output) >= 0;
  if (std::fclose(output) != 0 || !is_written) return 1;
  return refusal.empty() ? 0 : kImportRefused;
}

}  // namespace
}  // namespace dynascope

int main(int count, char** arguments) {
  if (count == 2 && arguments[1][0] == '.') return dynascope::answer(arguments[1]);
  std::cerr << "Dynascope runs this program to read glTF, 3MF, STEP and legacy VTK files.\n";
  return 1;
}
