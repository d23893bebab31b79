// Paddle reads the patch files that were built into it, unless BuildPatch is given a
// folder. Loaded before Paddle, this library supplies the folder in PIR_PATCH_FOLDER.

#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <string>

#define BUILD_PATCH                                             \
  "_ZN3pir12PatchBuilder10BuildPatchEmmRKNSt7__cxx1112basic_st" \
  "ringIcSt11char_traitsIcESaIcEEE"

void BuildPatch(void*, uint64_t, uint64_t, const std::string&) asm(BUILD_PATCH);

void BuildPatch(void* builder, uint64_t version, uint64_t last, const std::string&) {
  void* paddle = dlopen(std::getenv("LIBPADDLE"), RTLD_NOW | RTLD_NOLOAD);
  auto original = reinterpret_cast<decltype(&BuildPatch)>(dlsym(paddle, BUILD_PATCH));
  original(builder, version, last, std::getenv("PIR_PATCH_FOLDER"));
}
