// Traces half a streamline, with or against the flow, by the midpoint rule. Unused capsules get no radius.
layout(local_size_x = 32) in;
layout(std430, binding = 0) writeonly buffer Capsules { Capsule capsules[]; };
layout(binding = 1) uniform sampler3D field;
uniform Grid grid;
uniform int halves;
uniform int steps;
uniform int thinning;  // strides per capsule
uniform float stride;
uniform float radius;
uniform float slowest;
uniform vec3 seed_centre;
uniform vec3 seed_size;

vec4 flow(vec3 p) { return textureLod(field, (p - grid.low) / grid.size, 0.0); }
vec3 heading(vec4 sampled) { return sampled.xyz / max(length(sampled.xyz), 1e-30); }

void main() {
  int i = int(gl_GlobalInvocationID.x);
  if (i >= halves) return;
  // Roberts' R3 sequence spreads any number of seeds evenly.
  vec3 spread = fract(0.5 + float(i / 2) * vec3(0.8191725, 0.6710436, 0.5497005)) - 0.5;
  vec3 p = (seed_centre + spread * seed_size - 0.5) * 2.0 * camera.half_domain;
  vec3 moves = vec3(greaterThan(textureSize(field, 0), ivec3(1)));
  p *= moves;
  moves *= i % 2 == 0 ? stride : -stride;

  vec4 here = flow(p);
  bool alive = true;
  for (int k = 0; k < steps; ++k) {
    vec4 from = vec4(p, here.w);
    for (int part = 0; part < thinning; ++part) {
      vec3 direction = heading(flow(p + 0.5 * moves * heading(here)));
      p += moves * direction;
      here = flow(p);
      alive = alive && here.w > slowest && dot(direction, heading(here)) > 0.0 &&
              all(lessThanEqual(abs(p), camera.half_domain));
    }
    capsules[i * steps + k] = Capsule(vec4(from.xyz, alive ? radius : 0.0), vec4(p, radius), vec4(from.w, here.w, 0.0, 0.0));
  }
}
