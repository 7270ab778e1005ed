// Makes a scene of a user's file, for one of the purposes that the simulations offer.
#pragma once

#include "kernels/mesh/rotation.h"
#include "sim/scene/scene.h"

namespace dynascope {

// Those that take such a file. The ones that are made for its kind of data come first.
std::vector<std::pair<const SimulationType*, const Purpose*>> purposes_for(const Path& file);

// How a mesh's parts become objects.
struct MeshImport {
  struct Piece {
    std::string part;  // empty for the whole file
    std::string role;  // kNoRole leaves it out
    Box bounds;        // in the file's coordinates
  };

  // A file of one part, or of more than a list can show, is one piece.
  MeshImport(Input read, const Assembly& assembly, const std::vector<std::string>& roles);

  // In one of the file's units.
  [[nodiscard]] double metres() const;
  // From the file's coordinates to the scene's, in metres.
  [[nodiscard]] Matrix<double> placing() const;
  // Of the pieces that are taken, in metres.
  [[nodiscard]] Box bounds() const;
  // Returns the objects' names. Throws InputError.
  std::vector<std::string> add_to(Settings& settings) const;

  Input file;
  std::optional<double> own_metres;
  std::string unit;  // as an object's. If the file has none, it starts as the likelier of m and mm
  std::string up = "+z";
  std::vector<Piece> pieces;
};

// Throws InputError.
Scene scene_for(const Purpose& purpose, const MeshImport& import);

}  // namespace dynascope
