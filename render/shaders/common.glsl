// Put before every shader. Positions are in stage coordinates, and depth is the distance along the camera's axis.

layout(std140, binding = 0) uniform Camera {
  vec3 eye;
  float sample_number;
  vec3 right;
  float distance;
  vec3 up;
  vec3 forward;
  vec3 half_domain;
  vec2 slope;
  vec2 pixels;
  vec2 jitter;   // with a tile's offset from the middle of its picture
  float height;  // of the whole picture
  vec4 clips[3];
} camera;

layout(binding = 0) uniform sampler2D colour_maps;

const float kNothing = 1e9;  // the depth of the background
const int kBrick = 8;
const float kOcclusionReach = 0.045;  // of the picture's height

struct Paint {
  vec3 colour;
  float row;  // of the colour map; negative for the plain colour
  vec2 range;
};

// The box that a field's texture covers.
struct Grid {
  vec3 low;
  vec3 size;
  float spacing;
};

struct Capsule {
  vec4 from;  // centre and radius
  vec4 to;
  vec4 values;  // at the two ends
};

vec3 painted(Paint paint, float value) {
  if (paint.row < 0.0) return paint.colour;
  if (isnan(value)) return vec3(0.0, 1.0, 0.0);  // in no colour map
  float span = paint.range.y - paint.range.x;
  float t = span == 0.0 ? 0.5 : clamp((value - paint.range.x) / span, 0.0, 1.0);
  return textureLod(colour_maps, vec2((0.5 + 255.0 * t) / 256.0, paint.row), 0.0).rgb;
}

// x to the right, y up and z away from the camera.
vec3 turn_to_view(vec3 v) { return vec3(dot(v, camera.right), dot(v, camera.up), dot(v, camera.forward)); }
vec3 to_view(vec3 p) { return turn_to_view(p - camera.eye); }
vec2 to_pixel(vec3 in_view) { return (in_view.xy / (in_view.z * camera.slope) * 0.5 + 0.5) * camera.pixels - camera.jitter; }
float pixels_per_unit(float depth) { return camera.pixels.y / (2.0 * camera.slope.y * depth); }

// Rays are scaled so that their parameter is the depth.
vec3 view_ray(vec2 pixel) { return vec3(((pixel + camera.jitter) / camera.pixels * 2.0 - 1.0) * camera.slope, 1.0); }
vec3 stage_ray(vec2 pixel) {
  vec3 ray = view_ray(pixel);
  ray = ray.x * camera.right + ray.y * camera.up + camera.forward;
  return mix(ray, vec3(1e-9), lessThan(abs(ray), vec3(1e-9)));
}

// The depths at which a ray enters and leaves the domain. A flat domain is given some thickness.
vec2 through_domain(vec3 ray, float spacing) {
  vec3 half_size = max(camera.half_domain, vec3(0.5 * spacing));
  vec3 a = (-half_size - camera.eye) / ray;
  vec3 b = (half_size - camera.eye) / ray;
  vec3 near = min(a, b);
  vec3 far = max(a, b);
  return vec2(max(max(near.x, near.y), max(near.z, 0.0)), min(min(far.x, far.y), far.z));
}

uniform int is_clipped;

bool is_beyond_clips(vec3 p) {
  vec4 q = vec4(p, 1.0);
  return is_clipped != 0 && max(dot(camera.clips[0], q), max(dot(camera.clips[1], q), dot(camera.clips[2], q))) > 0.0;
}

// Narrows a span of depths to one side of a plane. If the ray then enters by it, `face` becomes its normal.
void cut_span(vec4 plane, vec3 ray, inout vec2 span, inout vec3 face) {
  float beyond = dot(plane, vec4(camera.eye, 1.0));
  float outward = dot(ray, plane.xyz);
  if (outward < 0.0 && -beyond / outward > span.x) {
    span.x = -beyond / outward;
    face = plane.xyz;
  }
  if (outward > 0.0) span.y = min(span.y, -beyond / outward);
  if (outward == 0.0 && beyond > 0.0) span.y = -1.0;
}

void clip_span(vec3 ray, inout vec2 span, inout vec3 face) {
  for (int i = 0; i < 3 * is_clipped; ++i) cut_span(camera.clips[i], ray, span, face);
}

// The brick that holds a point given in cells, and how far along the ray it ends.
float leave_brick(vec3 cell, vec3 cells_per_depth, ivec3 bricks, out ivec3 brick) {
  vec3 corner = floor(cell / float(kBrick));
  brick = clamp(ivec3(corner), ivec3(0), bricks - 1);
  vec3 exits = ((corner + step(0.0, cells_per_depth)) * float(kBrick) - cell) / cells_per_depth;
  return min(min(exits.x, exits.y), exits.z);
}

// Interleaved gradient noise (Jimenez, 2014), different for each sample of a picture.
float noise(ivec2 pixel) {
  return fract(52.9829189 * fract(dot(vec2(pixel), vec2(0.06711056, 0.00583715))) + 0.618034 * camera.sample_number);
}

// Surfaces keep sRGB colour with 1 in alpha if they are lit, a normal in view coordinates, and depth.
vec4 pack_normal(vec3 normal) { return vec4(normal * 0.5 + 0.5, 0.0); }

#ifdef FRAGMENT_STAGE
layout(location = 0) out vec4 out_albedo;
#endif
#if defined(FRAGMENT_STAGE) && !defined(VEIL)
layout(location = 1) out vec4 out_normal;
layout(location = 2) out float out_depth;

void write_surface(vec4 albedo, vec3 normal, float depth) {
  out_albedo = albedo;
  out_normal = pack_normal(normal);
  out_depth = depth;
  gl_FragDepth = clamp(0.5 + (depth - camera.distance) / 16.0, 0.0, 1.0);
}
#endif
