cmake_minimum_required(VERSION 3.18)

file(STRINGS include/perfconv/perfconv.h version_line REGEX "^#define PC_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(perfconv VERSION ${version} LANGUAGES C
        DESCRIPTION "Converts CPU recordings between perf, simpleperf, hiperf, pprof and other viewers")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
if(top_level AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

option(PERFCONV_TESTS "Build the tests" OFF)
option(PERFCONV_WERROR "Treat warnings as errors" OFF)
option(PERFCONV_SHARED "Build the shared library too" ON)
option(PERFCONV_INSTALL "Add the rules for installing and packaging" ${top_level})
option(PERFCONV_MIMALLOC "Give the command mimalloc, from PERFCONV_DEPENDENCY_SOURCES: musl's allocator is slow" OFF)
option(PERFCONV_PERF_TO_PROFILE "Install the link perf_to_profile, which pprof runs" ON)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Dependencies.cmake)
include(cmake/Exports.cmake)
include(cmake/Generated.cmake)

# What all of our own C is compiled with.
add_library(perfconv_flags INTERFACE)
target_compile_definitions(perfconv_flags INTERFACE _XOPEN_SOURCE=700 _DARWIN_C_SOURCE _FILE_OFFSET_BITS=64)
if(WIN32) # Its own printf() rounds in other ways, and it has no error for a full quota.
  target_compile_definitions(perfconv_flags INTERFACE __USE_MINGW_ANSI_STDIO=1 EDQUOT=ENOSPC)
endif()
# A fused multiply-add rounds differently, and only some processors have it.
target_compile_options(perfconv_flags INTERFACE -ffp-contract=off
  -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
  -Wcast-qual -Wvla -Wundef $<$<C_COMPILER_ID:Clang,AppleClang>:-Wno-enum-float-conversion>
  $<$<BOOL:${PERFCONV_WERROR}>:-Werror>)

# What code that sees the library's inside needs: the library, its tests and its fuzz targets.
add_library(perfconv_inside INTERFACE)
target_include_directories(perfconv_inside INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(perfconv_inside SYSTEM INTERFACE ${PERFCONV_GENERATED_DIR} ${PERFCONV_INCLUDE_DIRS})
target_compile_definitions(perfconv_inside INTERFACE ${PERFCONV_FEATURES})
target_link_libraries(perfconv_inside INTERFACE perfconv_flags)

# The files of this name, in core/os and in tools/perfconv, hold all the calls to the system.
if(WIN32)
  set(system windows)
elseif(EMSCRIPTEN)
  set(system wasm)
else()
  set(system posix)
endif()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS core/*.c formats/*.c)
list(FILTER library_sources EXCLUDE REGEX "/core/os/[^/]*$")
file(GLOB system_sources CONFIGURE_DEPENDS core/os/${system}*.c)
if(NOT WIN32)
  list(APPEND system_sources core/os/iconv.c)
endif()
add_library(perfconv_objects OBJECT ${library_sources} ${system_sources} ${PERFCONV_GENERATED_SOURCES})
set_target_properties(perfconv_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_link_libraries(perfconv_objects PRIVATE perfconv_inside)

# perfconv_add_library(TARGET STATIC|SHARED NAME): the library, which its users link as perfconv::NAME.
function(perfconv_add_library target kind name)
  add_library(${target} ${kind} $<TARGET_OBJECTS:perfconv_objects> ${PERFCONV_OBJECTS})
  add_library(perfconv::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME perfconv EXPORT_NAME ${name})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${target} PRIVATE ${PERFCONV_LIBRARIES})
endfunction()

perfconv_add_library(perfconv_static STATIC static)
if(PERFCONV_SHARED)
  perfconv_add_library(perfconv_shared SHARED perfconv)
  set_target_properties(perfconv_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  perfconv_export_only_api(perfconv_shared)
  if(WIN32)
    set_target_properties(perfconv_shared PROPERTIES PREFIX "")
  endif()
endif()

# Linked statically, so that it starts fast and runs from anywhere.
file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS tools/perfconv/*.c)
list(FILTER command_sources EXCLUDE REGEX "/(posix|windows|wasm)\\.c$")
add_executable(perfconv ${command_sources} tools/perfconv/${system}.c)
add_executable(perfconv::command ALIAS perfconv)
set_target_properties(perfconv PROPERTIES EXPORT_NAME command)
target_link_libraries(perfconv PRIVATE perfconv_static perfconv_inside)
if(PERFCONV_MIMALLOC)
  perfconv_compile_mimalloc(${PERFCONV_DEPENDENCY_SOURCES}/mimalloc)
  target_link_libraries(perfconv PRIVATE perfconv_mimalloc)
  set_source_files_properties(tools/perfconv/posix.c PROPERTIES COMPILE_DEFINITIONS PC_HAVE_MIMALLOC
                              COMPILE_OPTIONS "-isystem;${PERFCONV_DEPENDENCY_SOURCES}/mimalloc/include")
endif()
if(WIN32)
  target_link_libraries(perfconv PRIVATE shell32)
  target_link_options(perfconv PRIVATE LINKER:--stack,8388608) # As on Linux.
  set_target_properties(perfconv PROPERTIES ARCHIVE_OUTPUT_NAME command) # Or it would take the DLL's import library.
  set(PERFCONV_PERF_TO_PROFILE OFF) # Making a link takes a privilege there.
else()
  file(CREATE_LINK perfconv ${PROJECT_BINARY_DIR}/perf_to_profile SYMBOLIC)
endif()

if(PERFCONV_INSTALL)
  include(cmake/Install.cmake)
  include(cmake/Package.cmake)
endif()

if(PERFCONV_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
elseif(PERFCONV_FUZZ_ENGINE)
  add_subdirectory(fuzz)
endif()
