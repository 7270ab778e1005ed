// Draws the shapes of a library: surface_shapes or particle_shapes. Small ones are drawn by the compute stage and large
// ones as quads, and both decide a pixel by the same test, so no gap opens between them. A VEIL is blended instead.
#if defined(COMPUTE_STAGE)
layout(local_size_x = 128) in;
layout(std430, binding = 4) buffer Large {
  uvec4 draw;
  int large[];
};
layout(binding = 0, rgba8) writeonly uniform image2D albedo;
layout(binding = 1, rgb10_a2) writeonly uniform image2D normals;
layout(binding = 2, r32f) uniform image2D depths;
layout(binding = 4, r32ui) uniform uimage2D nearest;
uniform int count;
uniform int colours;
uniform int lists_all;  // that may cover a pixel

void main() {
  int item = int(gl_GlobalInvocationID.x);
  if (item >= count) return;
  Shape shape = shape_of(item);
  vec3 low = min(shape.a, min(shape.b, shape.c));
  vec3 high = max(shape.a, max(shape.b, shape.c));
  ivec2 from = ivec2(clamp(ceil(low.xy - shape.radius - 0.5), vec2(0.0), camera.pixels));
  ivec2 size = ivec2(clamp(floor(high.xy + shape.radius + 0.5), vec2(0.0), camera.pixels)) - from;
  if (low.z < 0.01 || size.x <= 0 || size.y <= 0) return;
  if (size.x * size.y > kMostPixels || lists_all != 0) {
    if (colours == 0) large[atomicAdd(draw.x, 6u) / 6u] = item;
    return;
  }
  Look look;
  if (colours != 0) look = look_of(item);
  for (int i = 0; i < size.x * size.y; ++i) {
    ivec2 pixel = from + ivec2(i % size.x, i / size.x);
    vec3 weights;
    float depth;
    float to_edge;
    if (imageLoad(nearest, pixel).r < floatBitsToUint(nearest_depth(shape))) continue;
    if (!covers(shape, vec2(pixel) + 0.5, weights, depth, to_edge)) continue;
    if (colours == 0) {
      imageAtomicMin(nearest, pixel, floatBitsToUint(depth));
    } else if (imageLoad(nearest, pixel).r == floatBitsToUint(depth) && depth < imageLoad(depths, pixel).r) {
      imageStore(albedo, pixel, albedo_of(shape, look, weights, to_edge));
      imageStore(normals, pixel, pack_normal(normal_of(look, weights)));
      imageStore(depths, pixel, vec4(depth));
    }
  }
}
#elif defined(VERTEX_STAGE)
layout(std430, binding = 4) readonly buffer Large {
  uvec4 draw;
  int large[];
};
flat out Shape shape;
flat out Look look;
uniform int takes_all;

// A box along the longest side, with a pixel to spare.
void main() {
  int item = takes_all != 0 ? gl_VertexID / 6 : large[gl_VertexID / 6];
  shape = shape_of(item);
  look = look_of(item);
  vec2 u = shape.b.xy - shape.a.xy;
  vec2 v = shape.c.xy - shape.a.xy;
  vec2 along = dot(u, u) > dot(v, v) ? u : v;
  if (dot(u - v, u - v) > dot(along, along)) along = u - v;
  along = dot(along, along) > 1e-8 ? normalize(along) : vec2(1.0, 0.0);
  mat2 to_box = mat2(along.x, -along.y, along.y, along.x);
  vec2 low = min(vec2(0.0), min(to_box * u, to_box * v)) - shape.radius - 1.0;
  vec2 high = max(vec2(0.0), max(to_box * u, to_box * v)) + shape.radius + 1.0;
  int corner = (0x321210 >> (4 * (gl_VertexID % 6))) & 3;
  vec2 pixel = shape.a.xy + vec2(corner < 2 ? low.x : high.x, corner % 2 == 0 ? low.y : high.y) * to_box;
  gl_Position = vec4(pixel / camera.pixels * 2.0 - 1.0, 0.0, 1.0);
}
#else
flat in Shape shape;
flat in Look look;
layout(binding = 15) uniform sampler2D depths;
uniform float opacity;

void main() {
  vec3 weights;
  float depth;
  float to_edge;
  if (!covers(shape, gl_FragCoord.xy, weights, depth, to_edge)) discard;
#ifdef VEIL
  if (depth > texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r) discard;
  // As with glass, more shows where it is seen edge on.
  float facing = max(abs(dot(look.normal, normalize(view_ray(gl_FragCoord.xy)))), 0.2);
  out_albedo = vec4(albedo_of(shape, look, weights, to_edge).rgb, 1.0 - pow(1.0 - opacity, 1.0 / facing));
#else
  write_surface(albedo_of(shape, look, weights, to_edge), normal_of(look, weights), depth);
#endif
}
#endif
