// Adds one sample to the picture. The first is blurred along its edges, in the manner of FXAA (Lottes, 2009).
layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 1) uniform sampler2D shaded;
layout(binding = 3, rgba16) uniform image2D picture;
uniform int earlier_samples;
uniform int strip;
uniform vec4 background;

float brightness(vec2 at) { return dot(textureLod(shaded, at / camera.pixels, 0.0).rgb, vec3(0.3, 0.55, 0.15)); }

vec4 smoothed(vec2 at, vec4 colour) {
  vec4 corners = vec4(brightness(at + vec2(-0.5, -0.5)), brightness(at + vec2(0.5, -0.5)),
                      brightness(at + vec2(-0.5, 0.5)), brightness(at + vec2(0.5, 0.5)));
  vec2 slope = vec2(dot(corners, vec4(-1, 1, -1, 1)), dot(corners, vec4(-1, -1, 1, 1)));
  vec2 size = abs(slope);
  if (max(size.x, size.y) < 0.05) return colour;
  // The nearer an edge is to an axis, the longer its stairs, and the further the blur reaches.
  vec2 along = vec2(-slope.y, slope.x) / max(min(size.x, size.y), 0.35 * max(size.x, size.y));
  vec4 sum = vec4(0.0);
  for (int i = 0; i < 4; ++i) sum += textureLod(shaded, (at + along * (float(i) - 1.5) * 0.36) / camera.pixels, 0.0);
  return sum / 4.0;
}

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, ivec2(camera.pixels)))) return;
  vec4 colour = texelFetch(shaded, pixel, 0);
  if (pixel.y < strip) {
    colour = background;
  } else if (earlier_samples == 0) {
    colour = smoothed(vec2(pixel) + 0.5, colour);
  } else {
    colour = mix(imageLoad(picture, pixel), colour, 1.0 / float(earlier_samples + 1));
  }
  imageStore(picture, pixel, colour);
}
