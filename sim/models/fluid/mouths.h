// The places in a vessel's mesh where fluid could pass in or out.
#pragma once

#include "sim/models/fluid/patch.h"

namespace dynascope::fluid {

struct Mouth {
  enum class Kind : std::uint8_t {
    Rim,   // the edge of an open surface
    Hole,  // in a flat face of a solid, such as the end of a thick pipe
    Face,  // flat, with sharp edges all round, such as the end of a model of the fluid itself
  };
  Kind kind;
  std::vector<int> loop;  // of vertices
  // Of a hole: a triangle on each side of its edge.
  int bore_triangle = 0;
  int face_triangle = 0;
  bool is_step = false;  // the surface goes on beyond the face, as behind a flange
};

// Of a welded mesh: its rims or, if it has none, its holes and faces. Cracks and the edges of flat sheets are left out.
std::vector<Mouth> find_mouths(const Mesh& mesh);

// Drops all but the surface that lies between these holes. If another way leads from there to the outside, it changes
// nothing and returns false.
bool keep_bore(Mesh& mesh, std::span<const Mouth> holes);

}  // namespace dynascope::fluid
