// The least and greatest value that interpolation can give within each brick. A first pass finds those of each of a
// brick's COLUMNS along z, where neighbouring threads read neighbouring values, and a second joins the columns.
layout(local_size_x = 16, local_size_y = 8, local_size_z = 1) in;
layout(binding = 1) uniform sampler3D source;
layout(binding = 5, rg32f) writeonly uniform image3D ranges;

void main() {
  ivec3 own = ivec3(gl_GlobalInvocationID);
  if (any(greaterThanEqual(own, imageSize(ranges)))) return;
  ivec3 last = textureSize(source, 0) - 1;
  vec2 range = vec2(3e38, -3e38);
  for (int i = -1; i <= kBrick; ++i) {
#ifdef COLUMNS
    float value = texelFetch(source, ivec3(own.xy, clamp(own.z * kBrick + i, 0, last.z)), 0).r;
    range = vec2(min(range.x, value), max(range.y, value));
#else
    for (int k = -1; k <= kBrick; ++k) {
      vec2 column = texelFetch(source, ivec3(clamp(own.xy * kBrick + ivec2(k, i), ivec2(0), last.xy), own.z), 0).rg;
      range = vec2(min(range.x, column.x), max(range.y, column.y));
    }
#endif
  }
  imageStore(ranges, own, vec4(range, 0.0, 0.0));
}
