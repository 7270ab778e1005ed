// Triangles, lit from whichever side is seen.
#ifdef VERTEX_STAGE
struct Vertex {
  vec4 position;
  vec4 normal;
};
layout(std430, binding = 0) readonly buffer Vertices { Vertex vertices[]; };
uniform mat4 placement;
out vec3 in_view;
out vec3 normal;

void main() {
  in_view = to_view((placement * vertices[gl_VertexID].position).xyz);
  normal = turn_to_view((placement * vertices[gl_VertexID].normal).xyz / length(placement[0]));
  vec2 shift = 2.0 * camera.jitter / camera.pixels;
  gl_Position = vec4(in_view.xy / camera.slope - shift * in_view.z, in_view.z - 0.02, in_view.z);
}
#else
uniform Paint paint;
in vec3 in_view;
in vec3 normal;

void main() {
  if (is_beyond_clips(camera.eye + in_view.z * stage_ray(gl_FragCoord.xy))) discard;
  write_surface(vec4(paint.colour, 1.0), normalize(gl_FrontFacing ? normal : -normal), in_view.z);
}
#endif
