// The first place along each ray where a field crosses a level.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 1) uniform sampler3D field;
layout(binding = 2) uniform sampler3D colour_field;
layout(binding = 3) uniform sampler3D bricks;
layout(binding = 0, rgba8) writeonly uniform image2D albedo;
layout(binding = 1, rgb10_a2) writeonly uniform image2D normals;
layout(binding = 2, r32f) uniform image2D depths;
uniform Grid grid;
uniform Paint paint;
uniform float level;
uniform float cells_per_step;
uniform int is_capped;
uniform vec3 cut_normal;
uniform vec3 cut_point;

float excess(vec3 at) { return magnified(field, at) - level; }

#ifdef FEATURES
vec3 colour_at(vec3 at) { return feature_colour(field, colour_field, at); }
#else
vec3 colour_at(vec3 at) { return painted(paint, magnified(colour_field, at)); }
#endif

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, ivec2(camera.pixels)))) return;
  vec3 ray = stage_ray(vec2(pixel) + 0.5);
  vec2 span = through_domain(ray, grid.spacing);
  span.y = min(span.y, imageLoad(depths, pixel).r);
  vec3 cut_face = vec3(0.0);
  cut_span(vec4(cut_normal, -dot(cut_point, cut_normal)), ray, span, cut_face);
  clip_span(ray, span, cut_face);
  bool enters_by_cut = cut_face != vec3(0.0);
  if (span.x >= span.y) return;

  // Texture coordinates are start + t * heading, with t counted from where the ray enters.
  vec3 start = (camera.eye + span.x * ray - grid.low) / grid.size;
  vec3 heading = ray / grid.size;
  vec3 cells = grid.size / grid.spacing;
  float stride = cells_per_step * grid.spacing / length(ray);
  float end = span.y - span.x;
  bool starts_above = excess(start) > 0.0;
  if (starts_above && (is_capped != 0 || enters_by_cut)) {
    vec3 depth_within = max(camera.half_domain, vec3(0.5 * grid.spacing)) - abs(camera.eye + span.x * ray);
    vec3 face = -sign(ray) * step(depth_within, vec3(min(min(depth_within.x, depth_within.y), depth_within.z)));
    imageStore(albedo, pixel, vec4(colour_at(start), 1.0));
    imageStore(normals, pixel, pack_normal(turn_to_view(enters_by_cut ? cut_face : normalize(face))));
    imageStore(depths, pixel, vec4(span.x));
    return;
  }
  float before = 0.0;
  float t = 0.0;
  bool found = false;
  while (t < end && !found) {
    ivec3 brick;
    float exit = min(end, t + max(leave_brick((start + t * heading) * cells, heading * cells, textureSize(bricks, 0), brick), 0.0) + 0.01 * stride);
    vec2 range = texelFetch(bricks, brick, 0).rg;
    if (starts_above ? range.x > level : range.y <= level) t = exit;
    while (t < exit && !found) {
      before = t;
      t = min(t + stride, end);
      found = excess(start + t * heading) > 0.0 != starts_above;
    }
  }
  if (!found) return;

  for (int i = 0; i < 3; ++i) {
    float middle = 0.5 * (before + t);
    if (excess(start + middle * heading) > 0.0 == starts_above) before = middle; else t = middle;
  }
  float first = excess(start + before * heading);
  t = mix(before, t, clamp(first / (first - excess(start + t * heading)), 0.0, 1.0));
  vec3 at = start + t * heading;
  vec3 d = 0.75 / cells;
  vec3 gradient = vec3(excess(at + vec3(d.x, 0, 0)) - excess(at - vec3(d.x, 0, 0)),
                       excess(at + vec3(0, d.y, 0)) - excess(at - vec3(0, d.y, 0)),
                       excess(at + vec3(0, 0, d.z)) - excess(at - vec3(0, 0, d.z)));
  gradient /= max(max(abs(gradient.x), abs(gradient.y)), max(abs(gradient.z), 1e-30));
  vec3 normal = turn_to_view(normalize((starts_above ? gradient : -gradient) - 1e-4 * ray));
  imageStore(albedo, pixel, vec4(colour_at(at), 1.0));
  imageStore(normals, pixel, pack_normal(normal));
  imageStore(depths, pixel, vec4(span.x + t));
}
