# Cross-compiles with zig, which has the C library of each target:
#
#   cmake --toolchain cmake/zig/toolchain.cmake -DZIG_TARGET=aarch64-linux-musl -DPERFCONV_DEPENDENCY_SOURCES=DIR

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG_TARGET)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR "${ZIG_TARGET}")
if(ZIG_TARGET MATCHES "-windows")
  set(CMAKE_SYSTEM_NAME Windows)
elseif(ZIG_TARGET MATCHES "-macos")
  set(CMAKE_SYSTEM_NAME Darwin)
  # Every macOS has libiconv, but zig knows only libSystem. libiconv.tbd here tells the linker what we use of it.
  add_link_options(-L${CMAKE_CURRENT_LIST_DIR})
  set(CMAKE_INSTALL_NAME_TOOL true) # The name that the linker gives is final.
  set(CMAKE_BUILD_WITH_INSTALL_NAME_DIR ON)
  set(CMAKE_INSTALL_NAME_DIR @rpath)
elseif(ZIG_TARGET MATCHES "-linux")
  set(CMAKE_SYSTEM_NAME Linux)
else()
  message(FATAL_ERROR "ZIG_TARGET is to be a target of zig for Linux, macOS or Windows, such as x86_64-windows-gnu")
endif()

set(CMAKE_C_COMPILER zig cc -target ${ZIG_TARGET})
set(CMAKE_AR ${CMAKE_CURRENT_LIST_DIR}/ar CACHE FILEPATH "")
set(CMAKE_RANLIB ${CMAKE_CURRENT_LIST_DIR}/ranlib CACHE FILEPATH "")
# zig compiles the C library at the first link, which takes minutes, and again whenever optimisation or stripping
# differs. So every link, CMake's first probe too, has the same flags. Debug only means quick to compile.
set(CMAKE_C_FLAGS_INIT "-O2 -s -fno-sanitize=undefined -ffunction-sections -fdata-sections")
set(CMAKE_C_FLAGS_DEBUG -O0 CACHE STRING "")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_EXE_LINKER_FLAGS_INIT -O2)
set(CMAKE_SHARED_LINKER_FLAGS_INIT -O2)

set(PERFCONV_SYSTEM_LIBRARIES OFF CACHE BOOL "")
