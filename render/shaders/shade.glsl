// Lights the surfaces, and puts the volumes in front of them.
layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 1) uniform sampler2D albedo;
layout(binding = 2) uniform sampler2D normals;
layout(binding = 3) uniform sampler2D occluded;
layout(binding = 4) uniform sampler2D volume;
layout(binding = 15) uniform sampler2D depths;
layout(binding = 3, rgba8) writeonly uniform image2D result;
uniform float occlusion;
uniform int has_volume;
uniform vec4 background;

float likeness(float depth, float other) { return 1.0 / (1.0 + 400.0 * min(abs(depth - other), 10.0)); }

float openness(ivec2 pixel, float depth) {
  if (occlusion == 0.0) return 1.0;
  vec2 sum = vec2(0.0);
  for (int i = 0; i < 9; ++i) {
    ivec2 other = clamp(pixel + ivec2(i % 3, i / 3) - 1, ivec2(0), ivec2(camera.pixels) - 1);
    sum += likeness(depth, texelFetch(depths, other, 0).r) * vec2(texelFetch(occluded, other, 0).r, 1.0);
  }
  return 1.0 - occlusion * sum.x / sum.y;
}

// A warm key light and a cool fill that follow the camera, and a sky. Colours are squared to make them near linear.
vec3 lit(vec3 colour, vec3 normal, vec3 to_eye, float open) {
  const vec3 kKey = normalize(vec3(-0.45, 0.65, -0.6));
  const vec3 kFill = normalize(vec3(0.7, -0.15, -0.45));
  float key = max(dot(normal, kKey), 0.0);
  vec3 light = vec3(0.86, 0.82, 0.76) * key * (0.35 + 0.65 * open) +
               (vec3(0.14, 0.17, 0.22) * max(dot(normal, kFill), 0.0) + 0.17 + 0.09 * normal.y) * open * open;
  float gloss = 0.22 * pow(max(dot(normal, normalize(kKey + to_eye)), 0.0), 48.0);
  float rim = 1.0 - clamp(dot(normal, to_eye), 0.0, 1.0);
  return sqrt(colour * colour * (light + 0.2 * rim * rim * rim * open) + gloss * open);
}

// A volume marched at a lower resolution is taken from the nearest rays that stopped at a like depth.
vec4 volume_at(ivec2 pixel, float depth) {
  ivec2 size = textureSize(volume, 0);
  if (size == ivec2(camera.pixels)) return texelFetch(volume, pixel, 0);
  vec2 position = (vec2(pixel) + 0.5) * vec2(size) / camera.pixels - 0.5;
  vec4 sum = vec4(0.0);
  float total = 0.0;
  for (int i = 0; i < 4; ++i) {
    vec2 corner = floor(position) + vec2(i % 2, i / 2);
    vec2 near = 1.001 - abs(position - corner);
    ivec2 other = clamp(ivec2(corner), ivec2(0), size - 1);
    float weight = near.x * near.y * likeness(depth, texelFetch(depths, ivec2((vec2(other) + 0.5) * camera.pixels / vec2(size)), 0).r);
    sum += weight * texelFetch(volume, other, 0);
    total += weight;
  }
  return sum / total;
}

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, ivec2(camera.pixels)))) return;
  float depth = texelFetch(depths, pixel, 0).r;
  // Colours are multiplied by their opacity.
  vec4 colour = background;
  if (depth < kNothing) {
    vec4 surface = texelFetch(albedo, pixel, 0);
    colour = vec4(surface.rgb, 1.0);
    if (surface.a > 0.5) {
      vec3 normal = normalize(texelFetch(normals, pixel, 0).xyz * 2.0 - 1.0);
      colour.rgb = lit(colour.rgb, normal, -normalize(view_ray(vec2(pixel) + 0.5)), openness(pixel, depth));
    }
  }
  if (has_volume != 0) {
    vec4 in_front = volume_at(pixel, depth);
    colour = in_front + (1.0 - in_front.a) * colour;
  }
  imageStore(result, pixel, colour);
}
