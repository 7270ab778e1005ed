// How much of the sky nearby surfaces hide from each pixel, from depth alone (after McGuire et al., 2011).
layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 1) uniform sampler2D albedo;
layout(binding = 2) uniform sampler2D normals;
layout(binding = 15) uniform sampler2D depths;
layout(binding = 3, r8) writeonly uniform image2D result;

const int kTaps = 10;

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, ivec2(camera.pixels)))) return;
  float depth = texelFetch(depths, pixel, 0).r;
  float hidden = 0.0;
  if (depth < kNothing && texelFetch(albedo, pixel, 0).a > 0.5) {
    vec3 p = depth * view_ray(vec2(pixel) + 0.5);
    vec3 normal = texelFetch(normals, pixel, 0).xyz * 2.0 - 1.0;
    float reach = kOcclusionReach * camera.height;
    float radius = reach / pixels_per_unit(depth);
    // The pattern repeats every 3 x 3 pixels, which shade.glsl averages over.
    float turn = fract(float(pixel.x % 3 * 3 + pixel.y % 3) * 4.0 / 9.0 + 0.618034 * camera.sample_number);
    vec2 direction = vec2(cos(6.2831853 * turn), sin(6.2831853 * turn));
    const mat2 kGoldenTurn = mat2(-0.7373689, 0.6754903, -0.6754903, -0.7373689);
    for (int i = 0; i < kTaps; ++i) {
      float along = (float(i) + fract(turn * 3.0)) / float(kTaps);
      direction = kGoldenTurn * direction;
      ivec2 other = clamp(pixel + ivec2(direction * (1.5 + reach * along * along)), ivec2(0), ivec2(camera.pixels) - 1);
      vec3 offset = texelFetch(depths, other, 0).r * view_ray(vec2(other) + 0.5) - p;
      float squared = dot(offset, offset);
      hidden += max(dot(offset, normal) * inversesqrt(squared + 1e-12) - 0.15, 0.0) / (1.0 + squared / (4.0 * radius * radius));
    }
  }
  imageStore(result, pixel, vec4(2.2 * hidden / float(kTaps)));
}
