// Turns a network's segments into capsules.
layout(local_size_x = 64) in;
layout(std430, binding = 0) writeonly buffer Capsules { Capsule capsules[]; };
layout(std430, binding = 1) readonly buffer Balls { vec4 balls[]; };
layout(std430, binding = 2) readonly buffer Parents { int parents[]; };
layout(std430, binding = 3) readonly buffer Ends { ivec2 ends[]; };
layout(std430, binding = 4) readonly buffer Values { float values[]; };
layout(std430, binding = 5) buffer Counter { uint kept; };
uniform int count;
uniform int thinning;
uniform vec3 origin;
uniform float scale;
uniform float thickness;
uniform int smoothing;
uniform int is_logarithmic;
uniform vec3 cut_normal;
uniform vec3 cut_point;

// A vessel that a measure does not reach takes the lowest colour.
float shown(int node) {
  float value = values[node];
  if (isnan(value)) return -1e30;
  return is_logarithmic != 0 ? log(max(value, 1e-37)) / log(10.0) : value;
}

// A weighted mean over a node and its ancestors. Branches share their ancestors, so they stay joined.
vec4 smoothed(int node) {
  vec4 sum = vec4(0.0);
  float total = 0.0;
  for (int i = 0; i <= smoothing; ++i) {
    float weight = float((i + 1) * (smoothing + 1 - i));
    sum += weight * balls[node];
    total += weight;
    node = parents[node] < 0 ? node : parents[node];
  }
  sum *= scale / total;
  return vec4(origin + sum.xyz, sum.w * thickness);
}

// A draft keeps one node in `thinning`, picked by a hash, and joins each to its nearest kept ancestor.
bool is_kept(int node) { return parents[node] < 0 || (uint(node) * 2654435761u >> 16) % uint(thinning) == 0u; }

void main() {
  int i = int(gl_GlobalInvocationID.x);
  if (i >= count) return;
  ivec2 segment = ends[i];
  if (thinning > 1) {
    if (!is_kept(segment.y)) return;
    while (!is_kept(segment.x)) segment.x = parents[segment.x];
    i = int(atomicAdd(kept, 1u));
  }
  vec4 from = smoothed(segment.x);
  // One with no radius is not drawn.
  if (dot(from.xyz - cut_point, cut_normal) > 0.0) from.w = 0.0;
  capsules[i] = Capsule(from, smoothed(segment.y), vec4(shown(segment.x), shown(segment.y), 0.0, 0.0));
}
