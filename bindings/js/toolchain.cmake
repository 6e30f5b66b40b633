# Emscripten's compiler and C library. Its `emcc` has to be in PATH.
#
# emcc is a Python program, whose start takes longer than compiling most of our files. So it only links, and tells the
# flags with which its clang is then run directly.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(EMSCRIPTEN ON)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

find_program(PERFCONV_EMCC emcc REQUIRED)
if(NOT CMAKE_C_COMPILER)
  execute_process(COMMAND em-config LLVM_ROOT OUTPUT_VARIABLE llvm OUTPUT_STRIP_TRAILING_WHITESPACE)
  execute_process(COMMAND ${PERFCONV_EMCC} --cflags -sSUPPORT_LONGJMP=wasm -msimd128
                  OUTPUT_VARIABLE flags OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(CMAKE_C_COMPILER ${llvm}/clang)
  set(CMAKE_AR ${llvm}/llvm-ar CACHE FILEPATH "")
  set(CMAKE_RANLIB ${llvm}/llvm-ranlib CACHE FILEPATH "")
  set(CMAKE_C_FLAGS_INIT "${flags} -msimd128")
endif()
set(CMAKE_C_LINK_EXECUTABLE "${PERFCONV_EMCC} <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
