#include "render/gl.h"

#include <fmt/format.h>

#include <array>
#include <vector>

#include "kernels/core/embedded.h"
#include "kernels/core/error.h"
#include "sim/base/text.h"

namespace dynascope {

std::span<const EmbeddedFile> shader_files() noexcept;

namespace {

void forget_errors() {
  for (int i = 0; i < 16 && glGetError() != GL_NO_ERROR; ++i) {
  }
}

void check_allocation(const std::string& what) {
  if (glGetError() == GL_NO_ERROR) return;
  throw ResourceError(fmt::format("OpenGL ({}) cannot make {}. Choose a smaller size", gl_renderer(), what));
}

GlObject new_texture(GLenum target) {
  forget_errors();
  GLuint name = 0;
  glCreateTextures(target, 1, &name);
  for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    glTextureParameteri(name, filter, GL_LINEAR);
  for (const GLenum wrap : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R}) {
    glTextureParameteri(name, wrap, GL_CLAMP_TO_EDGE);
  }
  return {name, [](GLuint texture) { glDeleteTextures(1, &texture); }};
}

void attach_stage(GLuint program, GLenum stage, const std::string& name, const std::string& source) {
  const GlObject shader(glCreateShader(stage), [](GLuint object) { glDeleteShader(object); });
  const char* text = source.c_str();
  glShaderSource(shader, 1, &text, nullptr);
  glCompileShader(shader);
  GLint compiled = 0;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  if (compiled == 0) {
    std::array<char, 4096> log{};
    glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
    throw ResourceError(fmt::format("OpenGL ({}) cannot compile {}.glsl: {}", gl_renderer(), name, log.data()));
  }
  glAttachShader(program, shader);
}

}  // namespace

GlObject make_texture(GLenum format, glm::ivec2 size) {
  GlObject texture = new_texture(GL_TEXTURE_2D);
  glTextureStorage2D(texture, 1, format, size.x, size.y);
  check_allocation(fmt::format("a picture of {} x {}", size.x, size.y));
  return texture;
}

GlObject make_texture(GLenum format, glm::ivec3 size) {
  GlObject texture = new_texture(GL_TEXTURE_3D);
  glTextureStorage3D(texture, 1, format, size.x, size.y, size.z);
  check_allocation(fmt::format("a volume of {} x {} x {}", size.x, size.y, size.z));
  return texture;
}

GlObject make_buffer(std::size_t bytes, const void* data) {
  forget_errors();
  GLuint name = 0;
  glCreateBuffers(1, &name);
  GlObject buffer(name, [](GLuint object) { glDeleteBuffers(1, &object); });
  glNamedBufferData(buffer, static_cast<GLsizeiptr>(bytes), data, GL_DYNAMIC_DRAW);
  check_allocation("a buffer of " + format_bytes(static_cast<double>(bytes)));
  return buffer;
}

GlObject make_buffer_texture(GLuint buffer, int channels) {
  GLint64 most = 0;
  glGetInteger64v(GL_MAX_TEXTURE_BUFFER_SIZE, &most);
  if (buffer_bytes(buffer) / (GLint64{4} * channels) > most)
    throw ResourceError(
        fmt::format("OpenGL ({}) draws a surface of up to {} points. Thin this one", gl_renderer(), most));
  GLuint name = 0;
  glCreateTextures(GL_TEXTURE_BUFFER, 1, &name);
  glTextureBuffer(name, channels == 1 ? GL_R32F : GL_RGB32F, buffer);
  return {name, [](GLuint texture) { glDeleteTextures(1, &texture); }};
}

GLint64 buffer_bytes(GLuint buffer) {
  GLint64 bytes = 0;
  glGetNamedBufferParameteri64v(buffer, GL_BUFFER_SIZE, &bytes);
  return bytes;
}

GLint64 storage_block_limit() {
  GLint64 bytes = 0;
  glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &bytes);
  return bytes;
}

GlObject make_vertex_array() {
  GLuint name = 0;
  glCreateVertexArrays(1, &name);
  return {name, [](GLuint array) { glDeleteVertexArrays(1, &array); }};
}

GlObject make_framebuffer(std::initializer_list<GLuint> colours, GLuint depth) {
  GLuint name = 0;
  glCreateFramebuffers(1, &name);
  GlObject framebuffer(name, [](GLuint object) { glDeleteFramebuffers(1, &object); });
  std::vector<GLenum> attachments;
  for (const GLuint texture : colours) {
    attachments.push_back(GL_COLOR_ATTACHMENT0 + attachments.size());
    glNamedFramebufferTexture(name, attachments.back(), texture, 0);
  }
  glNamedFramebufferDrawBuffers(name, static_cast<GLsizei>(attachments.size()), attachments.data());
  if (depth != 0) glNamedFramebufferTexture(name, GL_DEPTH_ATTACHMENT, depth, 0);
  if (glCheckNamedFramebufferStatus(name, GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
    throw ResourceError(fmt::format("OpenGL ({}) cannot draw at this size. Choose a smaller one", gl_renderer()));
  }
  return framebuffer;
}

std::string gl_renderer() {
  const GLubyte* name = glGetString(GL_RENDERER);
  return name == nullptr ? "unknown" : reinterpret_cast<const char*>(name);
}

bool gl_is_software() {
  const std::string name = lower_case(gl_renderer());
  return name.find("llvmpipe") != std::string::npos || name.find("softpipe") != std::string::npos;
}

void require_gl_version() {
  if (epoxy_is_desktop_gl() && epoxy_gl_version() >= 45) return;
  throw ResourceError(
      fmt::format("drawing needs OpenGL 4.5, and {} has {:.1f}. Update the graphics driver, or set "
                  "LIBGL_ALWAYS_SOFTWARE=1",
                  gl_renderer(), epoxy_gl_version() / 10.0));
}

Program::Program(const std::string& name, const std::string& definitions, const std::string& library)
    : program_(glCreateProgram(), [](GLuint program) { glDeleteProgram(program); }) {
  const std::string_view body = find_embedded(shader_files(), name + ".glsl");
  const auto attach = [&](GLenum stage, const char* macro) {
    attach_stage(program_, stage, name,
                 fmt::format("#version 450 core\n#define {}\n{}\n{}\n{}\n#line 1\n{}", macro, definitions,
                             find_embedded(shader_files(), "common.glsl"),
                             find_embedded(shader_files(), library + ".glsl"), body));
  };
  const bool rasterises =
      body.find("VERTEX_STAGE") != std::string_view::npos && definitions.find("AS_COMPUTE") == std::string::npos;
  if (rasterises) {
    attach(GL_VERTEX_SHADER, "VERTEX_STAGE");
    attach(GL_FRAGMENT_SHADER, "FRAGMENT_STAGE");
  } else {
    attach(GL_COMPUTE_SHADER, "COMPUTE_STAGE");
  }
  glLinkProgram(program_);
  GLint linked = 0;
  glGetProgramiv(program_, GL_LINK_STATUS, &linked);
  if (linked == 0) {
    std::array<char, 4096> log{};
    glGetProgramInfoLog(program_, log.size(), nullptr, log.data());
    throw ResourceError(fmt::format("OpenGL ({}) cannot link {}.glsl: {}", gl_renderer(), name, log.data()));
  }
  if (!rasterises) glGetProgramiv(program_, GL_COMPUTE_WORK_GROUP_SIZE, &group_.x);
}

void Program::dispatch(glm::ivec3 items) const {
  const glm::ivec3 groups = (items + group_ - 1) / group_;
  use();
  glDispatchCompute(groups.x, groups.y, groups.z);
  glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

}  // namespace dynascope
