// The program's own operator new, which gives large arrays huge pages: small ones take longer to get than to fill.
#include <cstdlib>
#include <new>

#include "kernels/core/memory.h"

void* operator new(std::size_t bytes) {
  void* memory = std::malloc(bytes > 0 ? bytes : 1);
  if (memory == nullptr) throw std::bad_alloc();
  if (bytes >= 4 * dynascope::kHugePage) dynascope::prefer_huge_pages(memory, bytes);
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
