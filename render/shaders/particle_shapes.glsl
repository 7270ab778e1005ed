// Balls and convex polyhedra, for splat.glsl. Each pixel's ray is cut by the ball, and then by the bounds.
const int kMostPixels = 576;

uniform Paint paint;
uniform float scale;
uniform vec3 cut_normal;
uniform vec3 cut_point;

struct Particle {
  vec4 turn;
  float radius;
  int first_bound;
  int bound_count;
  int unused;
};
layout(std430, binding = 5) readonly buffer Bounds { vec4 bounds[]; };

// The three corners are all its centre, in pixels.
struct Shape {
  vec3 a;
  vec3 b;
  vec3 c;
  float radius;
  vec4 ball;  // in view coordinates
  vec4 turn;
  ivec2 bounds;
};

struct Look {
  vec3 colour;
};

vec3 turned(vec4 turn, vec3 v) { return v + 2.0 * cross(turn.xyz, cross(turn.xyz, v) + turn.w * v); }
vec3 to_own(Shape shape, vec3 v) {
  return turned(vec4(-shape.turn.xyz, shape.turn.w), v.x * camera.right + v.y * camera.up + v.z * camera.forward);
}

float nearest_depth(Shape shape) { return shape.ball.z - 1.01 * shape.ball.w; }

// Here the weights are the normal.
bool covers(Shape shape, vec2 pixel, out vec3 weights, out float depth, out float to_edge) {
  vec3 ray = normalize(view_ray(pixel));
  float middle = dot(shape.ball.xyz, ray);
  vec3 closest = (middle * ray - shape.ball.xyz) / shape.ball.w;
  to_edge = 0.0;
  if (dot(closest, closest) > 1.0) return false;
  float exit = sqrt(1.0 - dot(closest, closest));
  float entry = -exit;
  weights = closest + entry * ray;
  if (shape.bounds.y > 0) {
    vec3 start = to_own(shape, closest);
    vec3 way = to_own(shape, ray);
    for (int i = shape.bounds.x; i < shape.bounds.x + shape.bounds.y; ++i) {
      float rate = dot(bounds[i].xyz, way);
      float t = (bounds[i].w - dot(bounds[i].xyz, start)) / rate;
      if (rate >= 0.0) exit = min(exit, t);
      if (rate < 0.0 && t > entry) {
        entry = t;
        weights = bounds[i].xyz;
      }
    }
    weights = turn_to_view(turned(shape.turn, weights));
  }
  precise float found = (middle + entry * shape.ball.w) * ray.z;
  depth = found;
  return entry < exit;
}

vec4 albedo_of(Shape shape, Look look, vec3 weights, float to_edge) { return vec4(look.colour, 1.0); }
vec3 normal_of(Look look, vec3 weights) { return weights; }

#ifndef FRAGMENT_STAGE
layout(std430, binding = 1) readonly buffer Points { float coordinates[]; };
layout(std430, binding = 2) readonly buffer Particles { Particle particles[]; };
layout(std430, binding = 3) readonly buffer Values { float values[]; };

Shape shape_of(int item) {
  int i = 3 * item;
  vec3 p = vec3(coordinates[i], coordinates[i + 1], coordinates[i + 2]);
  Particle particle = particles[item];
  vec4 ball = vec4(to_view(p), particle.radius * scale);
  // One that is cut away is put behind the camera.
  vec3 centre = vec3(to_pixel(ball.xyz), dot(p - cut_point, cut_normal) > 0.0 || is_beyond_clips(p) ? 0.0 : ball.z);
  float radius = ball.w * pixels_per_unit(ball.z - ball.w) * length(ball.xyz) / ball.z;
  return Shape(centre, centre, centre, radius, ball, particle.turn, ivec2(particle.first_bound, particle.bound_count));
}

Look look_of(int item) { return Look(painted(paint, values[item])); }
#endif
