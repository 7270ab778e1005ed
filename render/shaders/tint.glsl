// Colours a 2D field's features on whatever surface shows them, or else on the domain's plane.

layout(local_size_x = 16, local_size_y = 8) in;

layout(binding = 1) uniform sampler3D excess;
layout(binding = 2) uniform sampler3D numbers;
layout(binding = 0, rgba8) uniform image2D albedo;
layout(binding = 2, r32f) uniform image2D depths;

uniform Grid grid;

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, ivec2(camera.pixels)))) return;
  vec3 ray = stage_ray(vec2(pixel) + 0.5);
  float found = imageLoad(depths, pixel).r;
  float depth = found < kNothing ? found : -camera.eye.z / ray.z;
  vec3 p = camera.eye + depth * ray;
  vec3 at = vec3((p.xy - grid.low.xy) / grid.size.xy, 0.5);
  if (depth <= 0.0 || any(greaterThan(abs(p.xy), camera.half_domain.xy)) || is_beyond_clips(p)) return;
  if (magnified(excess, at) <= 0.0) return;
  vec3 colour = feature_colour(excess, numbers, at);
  vec4 beneath = found < kNothing ? imageLoad(albedo, pixel) : vec4(colour, 0.0);
  imageStore(albedo, pixel, vec4(mix(beneath.rgb, colour, 0.85), beneath.a));
  imageStore(depths, pixel, vec4(depth));
}
