// A plane through a field. It is not lit, so its colours can be read off the legend.
layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 1) uniform sampler3D field;
layout(binding = 3) uniform sampler3D mask;
layout(binding = 0, rgba8) writeonly uniform image2D albedo;
layout(binding = 2, r32f) uniform image2D depths;
uniform Grid grid;
uniform Paint paint;
uniform int axis;
uniform vec3 low;
uniform vec3 high;
uniform int has_mask;

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, ivec2(camera.pixels)))) return;
  vec3 ray = stage_ray(vec2(pixel) + 0.5);
  float depth = (low[axis] - camera.eye[axis]) / ray[axis];
  vec3 p = camera.eye + depth * ray;
  p[axis] = low[axis];
  if (depth <= 0.0 || p != clamp(p, low, high) || depth >= imageLoad(depths, pixel).r || is_beyond_clips(p)) return;
  vec3 at = (p - grid.low) / grid.size;
  if (has_mask != 0 && textureLod(mask, at, 0.0).r < 0.5) return;
  imageStore(albedo, pixel, vec4(painted(paint, magnified(field, at)), 0.0));
  imageStore(depths, pixel, vec4(depth));
}
