#include "render/egl_context.h"

#include <epoxy/egl.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "kernels/core/error.h"
#include "kernels/core/gpu_choice.h"

namespace dynascope {
namespace {

int preference(EGLDeviceEXT device, Backend backend) {
  const char* listed = eglQueryDeviceStringEXT(device, EGL_EXTENSIONS);
  const std::string_view extensions = listed == nullptr ? "" : listed;
  if (extensions.find("EGL_MESA_device_software") != std::string_view::npos) return 2;
  EGLAttrib cuda_device = -1;
  if (backend == Backend::Cuda && extensions.find("EGL_NV_device_cuda") != std::string_view::npos) {
    eglQueryDeviceAttribEXT(device, EGL_CUDA_DEVICE_NV, &cuda_device);
  }
  return cuda_device >= 0 && cuda_device == chosen_gpu() ? 0 : 1;
}

}  // namespace

EglContext::EglContext(Backend backend) {
  if (epoxy_has_egl() && epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device")) {
    std::vector<EGLDeviceEXT> devices(32);
    EGLint count = 0;
    eglQueryDevicesEXT(static_cast<EGLint>(devices.size()), devices.data(), &count);
    devices.resize(count);
    std::ranges::stable_sort(devices, {}, [&](EGLDeviceEXT device) { return preference(device, backend); });
    for (EGLDeviceEXT device : devices) {
      if (open(eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, nullptr))) return;
    }
  }
  if (epoxy_has_egl() && epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless") &&
      open(eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr))) {
    return;
  }
  throw ResourceError(
      "pictures need OpenGL 4.5 through EGL, and there is none. Install libegl-mesa0 and libgl1-mesa-dri");
}

bool EglContext::open(void* display) {
  if (display == EGL_NO_DISPLAY || eglInitialize(display, nullptr, nullptr) == 0 || eglBindAPI(EGL_OPENGL_API) == 0) {
    return false;
  }
  constexpr std::array kAttributes = {
      EGL_CONTEXT_MAJOR_VERSION,           4,       EGL_CONTEXT_MINOR_VERSION, 5, EGL_CONTEXT_OPENGL_PROFILE_MASK,
      EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
  EGLContext context = eglCreateContext(display, nullptr, EGL_NO_CONTEXT, kAttributes.data());
  if (context == EGL_NO_CONTEXT) return false;
  if (eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) == 0) {
    eglDestroyContext(display, context);
    return false;
  }
  display_ = display;
  context_ = context;
  return true;
}

// The display stays initialised: it is shared by every context in the process.
EglContext::~EglContext() {
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext(display_, context_);
}

}  // namespace dynascope
