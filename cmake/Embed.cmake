# Compiles files into a target, so that the program needs nothing beside it.
#
#   embed_files(TARGET FUNCTION BASE_DIR FILES...)
#
# defines `std::span<const dynascope::EmbeddedFile> dynascope::FUNCTION()`, with names relative to BASE_DIR.
function(embed_files target function base)
  set(blobs "")
  set(rows "")
  set(number 0)
  foreach(path IN LISTS ARGN)
    file(RELATIVE_PATH name "${base}" "${path}")
    set(symbol "${function}_${number}")
    string(APPEND blobs
           "asm(R\"(.pushsection .rodata\n${symbol}: .incbin \"${path}\"\n${symbol}_end:\n.popsection)\");\n"
           "extern \"C\" const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND rows "    {\"${name}\", {${symbol}, ${symbol}_end}},\n")
    math(EXPR number "${number} + 1")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include <vector>
#include "kernels/core/embedded.h"
@blobs@
namespace dynascope {
std::span<const EmbeddedFile> @function@() noexcept {
  static const std::vector<EmbeddedFile> files = {
@rows@  };
  return files;
}
}
]])
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${ARGN}")
  target_sources(${target} PRIVATE "${source}")
endfunction()
