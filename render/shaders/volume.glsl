// Emission and absorption along each ray, through VOLUMES fields on one grid, as far as the nearest surface.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 1) uniform sampler3D textures[3 * VOLUMES];  // for each: the field, its colour's field, its bricks
layout(binding = 15) uniform sampler2D depths;
layout(binding = 3, rgba16) writeonly uniform image2D result;

struct Volume {
  Paint paint;
  float start;
  float per_span;
  float mirror;  // -1 if values below the start count too
  float threshold;
  float per_rest;  // 1 / (1 - threshold)
  float opacity;
  int has_colour_field;
  float curve_row;  // negative if it has no opacity curve
  vec2 support;     // the fractions of the range beyond which its curve is 0
};
uniform Volume volumes[VOLUMES];
uniform Grid grid;
uniform float stride;

// From 0 at the threshold to 1 at the end of the range.
float strength(Volume volume, float value) {
  float t = (value - volume.start) * volume.per_span;
  return clamp((max(t, t * volume.mirror) - volume.threshold) * volume.per_rest, 0.0, 1.0);
}

#ifdef CURVES
layout(binding = 13) uniform sampler2D curves;

float density(Volume volume, float value) {
  float t = clamp((value - volume.start) * volume.per_span, 0.0, 1.0);
  float s = strength(volume, value);
  return volume.curve_row < 0.0 ? s * s : textureLod(curves, vec2((0.5 + 255.0 * t) / 256.0, volume.curve_row), 0.0).r;
}

bool shows(Volume volume, vec2 range) {
  vec2 t = clamp((range - volume.start) * volume.per_span, 0.0, 1.0);
  if (volume.curve_row >= 0.0) return max(t.x, t.y) >= volume.support.x && min(t.x, t.y) <= volume.support.y;
  return max(strength(volume, range.x), strength(volume, range.y)) > 0.0;
}
#else
float density(Volume volume, float value) { return strength(volume, value) * strength(volume, value); }
bool shows(Volume volume, vec2 range) { return max(strength(volume, range.x), strength(volume, range.y)) > 0.0; }
#endif

// Samplers are indexed by constants only, which every driver compiles well.
#define IS_OCCUPIED(i) occupied = occupied || shows(volumes[i], texelFetch(textures[3 * i + 2], brick, 0).rg);
#define ADD_SAMPLE(i)                                                                                    \
  {                                                                                                      \
    float value = textureLod(textures[3 * i], at, 0.0).r;                                                \
    float s = density(volumes[i], value);                                                                \
    if (s > 0.0) {                                                                                       \
      if (volumes[i].has_colour_field != 0) value = textureLod(textures[3 * i + 1], at, 0.0).r;          \
      float alpha = (1.0 - exp(-volumes[i].opacity * s * stride)) * (1.0 - sum.a);                       \
      sum += alpha * vec4(painted(volumes[i].paint, value), 1.0);                                        \
    }                                                                                                    \
  }
#if VOLUMES == 1
#define EACH_VOLUME(ACTION) ACTION(0)
#elif VOLUMES == 2
#define EACH_VOLUME(ACTION) ACTION(0) ACTION(1)
#elif VOLUMES == 3
#define EACH_VOLUME(ACTION) ACTION(0) ACTION(1) ACTION(2)
#else
#define EACH_VOLUME(ACTION) ACTION(0) ACTION(1) ACTION(2) ACTION(3)
#endif

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, imageSize(result)))) return;
  vec2 position = (vec2(pixel) + 0.5) * camera.pixels / vec2(imageSize(result));
  vec3 ray = stage_ray(position);
  vec2 span = through_domain(ray, grid.spacing);
  vec3 face;
  clip_span(ray, span, face);
  float end = min(span.y, texelFetch(depths, ivec2(position), 0).r) - span.x;

  vec3 start = (camera.eye + span.x * ray - grid.low) / grid.size;
  vec3 heading = ray / grid.size;
  vec3 cells = grid.size / grid.spacing;
  float advance = stride / length(ray);
  vec4 sum = vec4(0.0);
  for (float t = noise(pixel) * advance; t < end && sum.a < 0.99;) {
    ivec3 brick;
    float reach = leave_brick((start + t * heading) * cells, heading * cells, textureSize(textures[2], 0), brick);
    float exit = t + advance * max(ceil(reach / advance), 1.0);
    bool occupied = false;
    EACH_VOLUME(IS_OCCUPIED)
    for (; occupied && t < min(exit - 0.5 * advance, end); t += advance) {
      vec3 at = start + t * heading;
      EACH_VOLUME(ADD_SAMPLE)
    }
    t = exit;
  }
  imageStore(result, pixel, sum);
}
