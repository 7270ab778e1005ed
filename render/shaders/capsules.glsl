// A tube with round ends, drawn as a quad whose fragments find the surface.
#ifdef VERTEX_STAGE
layout(std430, binding = 0) readonly buffer Capsules { Capsule capsules[]; };
uniform float least_pixels;
flat out vec4 ends;    // in pixels
flat out vec4 sizes;   // two radii in pixels, and two depths
flat out vec2 values;
flat out vec3 axis;

void main() {
  Capsule capsule = capsules[gl_VertexID / 6];
  vec3 a = to_view(capsule.from.xyz);
  vec3 b = to_view(capsule.to.xyz);
  ends = vec4(to_pixel(a), to_pixel(b));
  vec2 radii = max(vec2(capsule.from.w * pixels_per_unit(a.z), capsule.to.w * pixels_per_unit(b.z)), least_pixels);
  sizes = vec4(radii, a.z, b.z);
  values = capsule.values.xy;
  axis = (b - a) / max(length(b - a), 1e-9);

  vec2 along = ends.zw - ends.xy;
  along = dot(along, along) > 1e-8 ? normalize(along) : vec2(1.0, 0.0);
  int corner = (0x321210 >> (4 * (gl_VertexID % 6))) & 3;
  float reach = max(radii.x, radii.y);
  vec2 pixel = (corner < 2 ? ends.xy - along * reach : ends.zw + along * reach) +
               vec2(-along.y, along.x) * (corner % 2 == 0 ? -reach : reach);
  bool shown = capsule.from.w > 0.0 && min(a.z, b.z) > 0.01;
  gl_Position = shown ? vec4(pixel / camera.pixels * 2.0 - 1.0, 0.0, 1.0) : vec4(2.0, 2.0, 2.0, 1.0);
}
#else
uniform Paint paint;
uniform int lit;
flat in vec4 ends;
flat in vec4 sizes;
flat in vec2 values;
flat in vec3 axis;

void main() {
  vec2 along = ends.zw - ends.xy;
  float t = clamp(dot(gl_FragCoord.xy - ends.xy, along) / max(dot(along, along), 1e-8), 0.0, 1.0);
  float radius = mix(sizes.x, sizes.y, t);
  vec2 offset = (gl_FragCoord.xy - ends.xy - t * along) / radius;
  if (dot(offset, offset) > 1.0) discard;
  vec3 normal = vec3(offset, -sqrt(1.0 - dot(offset, offset)));
  float depth = 1.0 / mix(1.0 / sizes.z, 1.0 / sizes.w, t);
  if (is_beyond_clips(camera.eye + depth * stage_ray(gl_FragCoord.xy))) discard;
  depth += normal.z * radius / pixels_per_unit(depth);
  // Shading a ball as part of the tube hides the joints.
  normal = normalize(normal - 0.8 * axis * dot(normal, axis));
  write_surface(vec4(painted(paint, mix(values.x, values.y, t)), float(lit)), normal, depth);
}
#endif
