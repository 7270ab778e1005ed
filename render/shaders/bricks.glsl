// The least and greatest value that interpolation can give within each brick.
layout(local_size_x = 8, local_size_y = 4, local_size_z = 1) in;
layout(binding = 1) uniform sampler3D field;
layout(binding = 5, rg32f) writeonly uniform image3D bricks;

void main() {
  ivec3 brick = ivec3(gl_GlobalInvocationID);
  if (any(greaterThanEqual(brick, imageSize(bricks)))) return;
  ivec3 last = textureSize(field, 0) - 1;
  vec2 range = vec2(3e38, -3e38);
  for (int z = -1; z <= kBrick; ++z) {
    for (int y = -1; y <= kBrick; ++y) {
      for (int x = -1; x <= kBrick; ++x) {
        float value = texelFetch(field, clamp(brick * kBrick + ivec3(x, y, z), ivec3(0), last), 0).r;
        range = vec2(min(range.x, value), max(range.y, value));
      }
    }
  }
  imageStore(bricks, brick, vec4(range, 0.0, 0.0));
}
