// A 2D field as a lit landscape, whose height spans its range.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 1) uniform sampler3D field;
layout(binding = 2) uniform sampler3D colour_field;
layout(binding = 3) uniform sampler3D mask;
layout(binding = 0, rgba8) writeonly uniform image2D albedo;
layout(binding = 1, rgb10_a2) writeonly uniform image2D normals;
layout(binding = 2, r32f) uniform image2D depths;
uniform Grid grid;
uniform Paint paint;
uniform vec2 range;
uniform float height;
uniform float cells_per_step;
uniform int has_mask;

vec3 texel_at(vec2 p) { return vec3((p - grid.low.xy) / grid.size.xy, 0.5); }

float ground(vec2 p) {
  float share = (magnified(field, texel_at(p)) - range.x) / (range.y == range.x ? 1.0 : range.y - range.x);
  return height * (clamp(share, 0.0, 1.0) - 0.5);
}

bool is_solid(vec3 p) { return p.z <= ground(p.xy) && (has_mask == 0 || textureLod(mask, texel_at(p.xy), 0.0).r >= 0.5); }

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, ivec2(camera.pixels)))) return;
  vec3 ray = stage_ray(vec2(pixel) + 0.5);
  // There is a thin base beneath the lowest ground.
  vec3 half_size = vec3(camera.half_domain.xy, 0.5 * height + 0.002);
  vec3 near = (-sign(ray) * half_size - camera.eye) / ray;
  vec3 far = (sign(ray) * half_size - camera.eye) / ray;
  vec2 ends = vec2(max(max(near.x, near.y), max(near.z, 0.0)), min(min(min(far.x, far.y), far.z), imageLoad(depths, pixel).r));
  vec3 face = -sign(ray) * step(ends.xxx, near) - 1e-4 * ray;
  clip_span(ray, ends, face);
  float entry = ends.x;
  float span = ends.y - entry;
  if (span <= 0.0) return;

  vec3 start = camera.eye + entry * ray;
  float stride = span / clamp(ceil(span * length(ray.xy) / (cells_per_step * grid.spacing)), 1.0, 400.0);
  float before = 0.0;
  float t = 0.0;
  while (!is_solid(start + t * ray)) {
    if (t > span - 0.5 * stride) return;
    before = t;
    t += stride;
  }
  for (int i = 0; i < 7 && t > 0.0; ++i) {
    float middle = 0.5 * (before + t);
    if (is_solid(start + middle * ray)) t = middle; else before = middle;
  }

  vec3 p = start + t * ray;
  vec2 d = vec2(0.75 * grid.spacing, 0.0);
  vec3 normal = vec3(ground(p.xy - d) - ground(p.xy + d), ground(p.xy - d.yx) - ground(p.xy + d.yx), 2.0 * d.x);
  if (t == 0.0) normal = face;
  imageStore(albedo, pixel, vec4(painted(paint, magnified(colour_field, texel_at(p.xy))), 1.0));
  imageStore(normals, pixel, pack_normal(turn_to_view(normalize(normal))));
  imageStore(depths, pixel, vec4(entry + t));
}
