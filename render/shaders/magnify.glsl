// A field's value between its points: linear, SMOOTH or in CELLS.

#if defined(SMOOTH)
// Catmull-Rom. The middle two of its four weights are positive, so one linear fetch stands for both.
float magnified(sampler3D field, vec3 at) {
  ivec3 size = textureSize(field, 0);
  vec3 base = floor(at * vec3(size) - 0.5);
  vec3 t = at * vec3(size) - 0.5 - base;
  vec3 before = -0.5 * t * (1.0 - t) * (1.0 - t);
  vec3 after = -0.5 * t * t * (1.0 - t);
  vec3 middle = 1.0 - before - after;
  vec3 weights[3] = vec3[](before, middle, after);
  vec3 places[3] = vec3[](base - 0.5, base + 0.5 + t * (0.5 + t * (2.0 - 1.5 * t)) / middle, base + 2.5);
  float sum = 0.0;
  for (int i = 0; i < (size.z == 1 ? 9 : 27); ++i) {
    ivec3 k = ivec3(i % 3, i / 3 % 3, i / 9);
    float weight = weights[k.x].x * weights[k.y].y * (size.z == 1 ? 1.0 : weights[k.z].z);
    sum += weight * textureLod(field, vec3(places[k.x].x, places[k.y].y, places[k.z].z) / vec3(size), 0.0).r;
  }
  return sum;
}
#elif defined(CELLS)
float magnified(sampler3D field, vec3 at) {
  ivec3 size = textureSize(field, 0);
  return texelFetch(field, clamp(ivec3(at * vec3(size)), ivec3(0), size - 1), 0).r;
}
#else
float magnified(sampler3D field, vec3 at) { return textureLod(field, at, 0.0).r; }
#endif

#ifdef FEATURES
// That of the point nearby which lies deepest within a feature. Tracks in a row get hues far apart.
vec3 feature_colour(sampler3D excess, sampler3D numbers, vec3 at) {
  ivec3 size = textureSize(excess, 0);
  ivec3 base = ivec3(floor(at * vec3(size) - 0.5));
  vec2 best = vec2(-3e38, 0.0);
  for (int i = 0; i < 8; ++i) {
    ivec3 point = clamp(base + ivec3(i % 2, i / 2 % 2, i / 4), ivec3(0), size - 1);
    vec2 own = vec2(texelFetch(excess, point, 0).r, texelFetch(numbers, point, 0).r);
    if (own.x > best.x && own.y > 0.0) best = own;
  }
  const uint kColours[12] = uint[](0x4f9df5u, 0xff9a3cu, 0x4fc978u, 0xf0566au, 0xb487f5u, 0xf5d547u, 0x35cfd1u,
                                   0xf58fd0u, 0xa8d648u, 0xc98a5au, 0xa9d4ffu, 0xffc9a3u);
  return unpackUnorm4x8(kColours[(int(best.y) + 10) % 12]).bgr;
}
#endif
