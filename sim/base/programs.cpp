#include "sim/base/programs.h"

#include <dlfcn.h>
#include <link.h>

namespace dynascope {

Path own_program(const std::string& name) {
  Dl_info symbol{};
  link_map* holder = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_program), &symbol, reinterpret_cast<void**>(&holder), RTLD_DL_LINKMAP);
  // The program itself has no name there.
  const bool is_library = holder != nullptr && *holder->l_name != 0;
  std::error_code ignored;
  const Path folder = std::filesystem::canonical(is_library ? holder->l_name : "/proc/self/exe", ignored).parent_path();
  return is_library && !std::filesystem::exists(folder / name, ignored) ? folder.parent_path() / "bin" / name
                                                                        : folder / name;
}

}  // namespace dynascope
