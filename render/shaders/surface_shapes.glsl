// Triangles, lines and points, for splat.glsl.
const int kMostPixels = 64;

uniform int corner_count;
uniform int values_on_points;
uniform int is_logarithmic;
uniform int values_are_colours;
uniform Paint paint;
uniform float width;
uniform int thins;
uniform float spacing;  // between points, if they were spread evenly over the stage
uniform int lit;
uniform int filled;
uniform float edges;
uniform vec3 edge_colour;

// Corners are in pixels, with the depth as z. A line or a point repeats its last corner.
struct Shape {
  vec3 a;
  vec3 b;
  vec3 c;
  float radius;
};

struct Look {
  vec3 values;
  vec3 normal;
};

float line_unit() { return max(camera.height / 1000.0, 0.7); }

// Exactly the opposite from the triangle on the edge's other side.
float wedge(vec2 u, vec2 v) {
  precise float area = u.x * v.y - u.y * v.x;
  return area;
}

// Whether the shape covers a pixel. If so: each corner's weight there, the depth, and the distance to an edge.
bool covers(Shape shape, vec2 pixel, out vec3 weights, out float depth, out float to_edge) {
  vec2 a = shape.a.xy - pixel;
  vec2 b = shape.b.xy - pixel;
  vec2 c = shape.c.xy - pixel;
  bool is_covered;
  to_edge = 0.0;
  if (corner_count == 3) {
    vec3 areas = vec3(wedge(b, c), wedge(c, a), wedge(a, b));
    weights = areas / (areas.x + areas.y + areas.z);
    is_covered = all(greaterThanEqual(weights, vec3(0.0)));
    if (!is_covered) return false;
    vec3 gaps = abs(areas) / vec3(distance(b, c), distance(c, a), distance(a, b));
    to_edge = min(gaps.x, min(gaps.y, gaps.z)) / line_unit();
    is_covered = filled != 0 || to_edge < 0.6;
  } else {
    float t = clamp(dot(a, a - b) / max(dot(a - b, a - b), 1e-12), 0.0, 1.0);
    weights = vec3(1.0 - t, t, 0.0);
    is_covered = length(mix(a, b, t)) <= shape.radius;
  }
  precise float inverse = 1.0 / shape.a.z + weights.y * (1.0 / shape.b.z - 1.0 / shape.a.z) + weights.z * (1.0 / shape.c.z - 1.0 / shape.a.z);
  // Lines lie in front of the triangles that they run on, and points in front of both.
  precise float lifted = 1.0 / inverse - float(3 - corner_count) * max(2.5 * line_unit() / pixels_per_unit(shape.a.z), 2e-5);
  depth = lifted;
  return is_covered && !is_beyond_clips(camera.eye + stage_ray(pixel) / inverse);
}

// No nearer than any of its pixels.
float nearest_depth(Shape shape) { return 0.9 * min(shape.a.z, min(shape.b.z, shape.c.z)); }

vec3 unpacked(float colour) { return unpackUnorm4x8(uint(colour)).bgr; }

vec4 albedo_of(Shape shape, Look look, vec3 weights, float to_edge) {
  vec3 colour = painted(paint, dot(look.values, weights));
  if (values_are_colours != 0) colour = mat3(unpacked(look.values.x), unpacked(look.values.y), unpacked(look.values.z)) * weights;
  if (corner_count < 3 || filled == 0) return vec4(colour, 0.0);
  float size = sqrt(abs(wedge(shape.b.xy - shape.a.xy, shape.c.xy - shape.a.xy))) / line_unit();
  return vec4(mix(colour, edge_colour, edges * smoothstep(1.0, 12.0, size) * (1.0 - smoothstep(0.2, 1.0, to_edge))), float(lit));
}

vec3 normal_of(Look look, vec3 weights) { return look.normal; }

#ifndef FRAGMENT_STAGE
layout(std430, binding = 2) readonly buffer Corners { int corners[]; };
layout(std430, binding = 3) readonly buffer Values { float values[]; };
#ifdef POINTS_IN_TEXTURES
layout(binding = 11) uniform samplerBuffer points;
layout(binding = 12) uniform samplerBuffer point_values;
vec3 point_at(int i) { return texelFetch(points, i).xyz; }
float value_at(int i) { return texelFetch(point_values, i).x; }
#else
layout(std430, binding = 1) readonly buffer Points { float coordinates[]; };
vec3 point_at(int i) { return vec3(coordinates[3 * i], coordinates[3 * i + 1], coordinates[3 * i + 2]); }
float value_at(int i) { return values[i]; }
#endif

int corner_of(int item, int k) { return corner_count == 1 ? item : corners[item * corner_count + min(k, corner_count - 1)]; }
#ifdef PLACED
uniform mat4 placement;
vec3 point_of(int item, int k) {
  precise vec4 point = placement * vec4(point_at(corner_of(item, k)), 1.0);
  return point.xyz;
}
#else
vec3 point_of(int item, int k) { return point_at(corner_of(item, k)); }
#endif
vec3 projected(vec3 p) {
  precise vec3 in_view = to_view(p);
  precise vec2 pixel = to_pixel(in_view);
  return vec3(pixel, in_view.z);
}

Shape shape_of(int item) {
  Shape shape = Shape(projected(point_of(item, 0)), projected(point_of(item, 1)), projected(point_of(item, 2)), 0.0);
  if (corner_count == 3) return shape;
  float room = corner_count == 1 ? 0.16 * spacing * pixels_per_unit(shape.a.z) : 0.07 * distance(shape.a.xy, shape.b.xy);
  shape.radius = max(0.5 * width * camera.height / 1000.0, 0.5);
  if (thins != 0) shape.radius = min(shape.radius, room);
  return shape;
}

Look look_of(int item) {
  vec3 own = values_on_points == 0 ? vec3(paint.row < 0.0 ? 0.0 : values[item])
                                   : vec3(value_at(corner_of(item, 0)), value_at(corner_of(item, 1)), value_at(corner_of(item, 2)));
  if (is_logarithmic != 0) own = log(max(own, 1e-37)) / log(10.0);
  vec3 a = point_of(item, 0);
  vec3 normal = turn_to_view(cross(1e4 * (point_of(item, 1) - a), 1e4 * (point_of(item, 2) - a)));
  normal = dot(normal, normal) > 0.0 ? normalize(normal) : vec3(0.0, 0.0, -1.0);
  return Look(own, dot(normal, to_view(a)) > 0.0 ? -normal : normal);
}
#endif
