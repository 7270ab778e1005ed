// Owners of OpenGL objects. Their context must be current when they are made, used and destroyed.
#pragma once

#include <epoxy/gl.h>

#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <string>
#include <utility>

namespace dynascope {

class GlObject {
 public:
  using Deleter = void (*)(GLuint);

  GlObject() = default;
  GlObject(GLuint name, Deleter deleter) : name_(name), deleter_(deleter) {}
  ~GlObject() {
    if (name_ != 0) deleter_(name_);
  }
  GlObject(GlObject&& other) noexcept : name_(std::exchange(other.name_, 0)), deleter_(other.deleter_) {}
  GlObject& operator=(GlObject&& other) noexcept {
    std::swap(name_, other.name_);
    std::swap(deleter_, other.deleter_);
    return *this;
  }

  operator GLuint() const { return name_; }

 private:
  GLuint name_ = 0;
  Deleter deleter_ = nullptr;
};

// Textures filter linearly and clamp. All of these throw ResourceError if OpenGL cannot provide the object.
GlObject make_texture(GLenum format, glm::ivec2 size);
GlObject make_texture(GLenum format, glm::ivec3 size);
GlObject make_buffer(std::size_t bytes, const void* data = nullptr);
// A buffer's floats, as texels of 1 or 3.
GlObject make_buffer_texture(GLuint buffer, int channels);
GlObject make_vertex_array();
GlObject make_framebuffer(std::initializer_list<GLuint> colours, GLuint depth = 0);

inline void bind_storage_range(GLuint binding, GLuint buffer, GLint64 first, GLint64 count, GLint64 item_bytes) {
  glBindBufferRange(GL_SHADER_STORAGE_BUFFER, binding, buffer, first * item_bytes, count * item_bytes);
}
GLint64 buffer_bytes(GLuint buffer);
// The most bytes of one buffer that a shader can reach. Mesa's software renderer allows 128 MiB.
GLint64 storage_block_limit();

std::string gl_renderer();
bool gl_is_software();
// Throws ResourceError unless the context has OpenGL 4.5.
void require_gl_version();

// Built from render/shaders/NAME.glsl, after common.glsl and the file named by `library`. A file with a main() under
// VERTEX_STAGE is a raster program, unless `definitions` has AS_COMPUTE; any other is a compute one.
class Program {
 public:
  explicit Program(const std::string& name, const std::string& definitions = "", const std::string& library = "");

  void use() const { glUseProgram(program_); }
  void set(const std::string& uniform, int value) const { glProgramUniform1i(program_, find(uniform), value); }
  void set(const std::string& uniform, float value) const { glProgramUniform1f(program_, find(uniform), value); }
  void set(const std::string& uniform, glm::vec2 v) const { glProgramUniform2f(program_, find(uniform), v.x, v.y); }
  void set(const std::string& uniform, glm::vec3 v) const {
    glProgramUniform3f(program_, find(uniform), v.x, v.y, v.z);
  }
  void set(const std::string& uniform, glm::vec4 v) const { glProgramUniform4fv(program_, find(uniform), 1, &v.x); }
  void set(const std::string& uniform, const glm::mat4& matrix) const {
    glProgramUniformMatrix4fv(program_, find(uniform), 1, GL_FALSE, &matrix[0][0]);
  }

  // Runs one invocation per item or pixel, and makes its writes visible to whatever follows.
  void dispatch(glm::ivec3 items) const;
  void dispatch(glm::ivec2 pixels) const { dispatch(glm::ivec3(pixels, 1)); }

 private:
  [[nodiscard]] GLint find(const std::string& uniform) const { return glGetUniformLocation(program_, uniform.c_str()); }

  GlObject program_;
  glm::ivec3 group_{1};
};

}  // namespace dynascope
