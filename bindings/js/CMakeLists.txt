# Builds perfconv.wasm: the library, the command and binding.c as one module. `./dev build-js` runs this with
# toolchain.cmake. None of Emscripten's JavaScript is used: src/ has all that the module imports.
cmake_minimum_required(VERSION 3.18)
project(perfconv_js LANGUAGES C)

set(PERFCONV_SHARED OFF CACHE BOOL "")
set(PERFCONV_SYSTEM_LIBRARIES OFF CACHE BOOL "")
# Its portable C declares functions with the wrong types, which WebAssembly does not forgive.
set(PERFCONV_WITH_ISAL OFF CACHE BOOL "")

# The module is linked whole, so code that can be moved would only be slower.
set(CMAKE_C_COMPILE_OPTIONS_PIC "")
set(CMAKE_C_FLAGS_RELEASE "-O3 -DNDEBUG -flto=thin") # A call costs more than it does natively.
set(CMAKE_C_FLAGS_DEBUG -O1)
add_subdirectory(../.. perfconv)

target_compile_options(perfconv_objects PRIVATE -include ${PROJECT_SOURCE_DIR}/prefetch.h)
target_sources(perfconv PRIVATE ${PROJECT_SOURCE_DIR}/binding.c ${PROJECT_SOURCE_DIR}/strings.c)
set_source_files_properties(strings.c TARGET_DIRECTORY perfconv PROPERTIES COMPILE_OPTIONS "-fno-builtin;-fno-lto")
set_target_properties(perfconv PROPERTIES SUFFIX .wasm RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

set(header ${PROJECT_SOURCE_DIR}/../../include/perfconv/perfconv.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(READ ${header} text)
string(REGEX MATCHALL "\nPC_API [^(]+" exports "${text}")
list(TRANSFORM exports REPLACE "^.*[ *\n]" "")
list(APPEND exports malloc free __main_argc_argv)
list(TRANSFORM exports PREPEND LINKER:--export=)

# Above -O1 the link would run Binaryen's optimiser, which takes long. The objects keep their own level.
# With the stack first in memory, an overflow traps where it would have overwritten data.
target_link_options(perfconv PRIVATE -O1 --no-entry -sSTRICT -sSTANDALONE_WASM -sSUPPORT_LONGJMP=wasm
  -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=8MB -Wl,--stack-first
  -sASSERTIONS=$<CONFIG:Debug> -sSTACK_OVERFLOW_CHECK=0
  -Wl,--strip-debug ${exports})
