// An arrow of three capsules at each point of a lattice, with its barbs facing the camera.

layout(local_size_x = 64) in;

layout(std430, binding = 0) writeonly buffer Capsules { Capsule capsules[]; };
layout(binding = 1) uniform sampler3D field;

uniform Grid grid;
uniform vec3 counts;
uniform vec3 first;
uniform float gap;
uniform float length_per_value;
uniform float longest;
uniform float radius;

void main() {
  int i = int(gl_GlobalInvocationID.x);
  ivec3 n = ivec3(counts);
  if (i >= n.x * n.y * n.z) return;
  vec3 p = first + gap * vec3(i % n.x, i / n.x % n.y, i / (n.x * n.y));
  vec4 value = textureLod(field, (p - grid.low) / grid.size, 0.0);
  float size = min(length(value.xyz) * length_per_value, longest);
  vec3 along = value.xyz / max(length(value.xyz), 1e-30) * size;
  vec3 across = cross(along, camera.forward);
  // Those on a plane are lifted towards the camera, so that a slice there does not swallow them.
  if (min(n.x, min(n.y, n.z)) == 1) p += normalize(camera.eye - p) * 0.5 * abs(dot(along, vec3(equal(n, ivec3(1)))));
  vec4 tip = vec4(p + 0.5 * along, size > 2.0 * radius ? radius : 0.0);
  vec4 values = vec4(value.ww, 0.0, 0.0);
  capsules[3 * i] = Capsule(tip, vec4(tip.xyz - along, radius), values);
  capsules[3 * i + 1] = Capsule(tip, vec4(tip.xyz - 0.35 * along + 0.18 * across, radius), values);
  capsules[3 * i + 2] = Capsule(tip, vec4(tip.xyz - 0.35 * along - 0.18 * across, radius), values);
}
