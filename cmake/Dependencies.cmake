# The libraries that perfconv links. Each comes from the system or, failing that, is compiled from its folder in
# PERFCONV_DEPENDENCY_SOURCES. -DPERFCONV_WITH_<NAME>=OFF leaves an optional one out.
#
# Sets PERFCONV_INCLUDE_DIRS, PERFCONV_LIBRARIES, PERFCONV_OBJECTS for what is compiled here, and in PERFCONV_FEATURES
# a PC_HAVE_<NAME> of 0 or 1 for each optional library, with the macros that the libraries' headers need.

set(PERFCONV_DEPENDENCY_SOURCES "" CACHE PATH "A folder with the sources of the libraries, as `./dev sources` makes it")
option(PERFCONV_SYSTEM_LIBRARIES "Prefer the system's libraries to those sources" ON)

set(PERFCONV_INCLUDE_DIRS "")
set(PERFCONV_OBJECTS "")
set(PERFCONV_FEATURES "")
if(WIN32)
  set(PERFCONV_LIBRARIES advapi32 ntdll)
elseif(EMSCRIPTEN)
  set(PERFCONV_LIBRARIES "")
else()
  set(THREADS_PREFER_PTHREAD_FLAG ON)
  find_package(Threads REQUIRED)
  set(PERFCONV_LIBRARIES Threads::Threads m ${CMAKE_DL_LIBS})
endif()

include(${CMAKE_CURRENT_LIST_DIR}/FromSources.cmake)

# Sets `found`, and if so adds the header's folder and the libraries that follow it.
macro(perfconv_find_in_system name header)
  find_path(PERFCONV_${name}_INCLUDE_DIR ${header})
  set(found ${PERFCONV_${name}_INCLUDE_DIR})
  set(paths "")
  foreach(library ${ARGN})
    find_library(PERFCONV_${library}_LIBRARY ${library})
    if(NOT PERFCONV_${library}_LIBRARY)
      set(found FALSE)
    endif()
    list(APPEND paths ${PERFCONV_${library}_LIBRARY})
  endforeach()
  if(found)
    list(APPEND PERFCONV_INCLUDE_DIRS ${PERFCONV_${name}_INCLUDE_DIR})
    list(PREPEND PERFCONV_LIBRARIES ${paths})
  endif()
endmacro()

# Sets `found`. The sources of the library NAME are in the folder of that name in lower case.
macro(perfconv_find name header)
  set(found FALSE)
  if(PERFCONV_SYSTEM_LIBRARIES)
    perfconv_find_in_system(${name} ${header} ${ARGN})
  endif()
  string(TOLOWER ${name} folder)
  if(NOT found AND PERFCONV_DEPENDENCY_SOURCES AND IS_DIRECTORY ${PERFCONV_DEPENDENCY_SOURCES}/${folder})
    cmake_language(CALL perfconv_compile_${folder} ${PERFCONV_DEPENDENCY_SOURCES}/${folder})
    set(found TRUE)
  endif()
endmacro()

macro(perfconv_require name package header)
  perfconv_find(${name} ${header} ${ARGN})
  if(NOT found)
    message(FATAL_ERROR "perfconv needs ${header} and its library (on Debian: ${package}), or its sources in "
                        "PERFCONV_DEPENDENCY_SOURCES/${folder}")
  endif()
endmacro()

macro(perfconv_optional name purpose header)
  option(PERFCONV_WITH_${name} "${purpose}, if the library is there" ON)
  set(found FALSE)
  if(PERFCONV_WITH_${name})
    perfconv_find(${name} ${header} ${ARGN})
  endif()
  if(found)
    list(APPEND PERFCONV_FEATURES PC_HAVE_${name}=1)
  else()
    list(APPEND PERFCONV_FEATURES PC_HAVE_${name}=0)
    message(STATUS "perfconv is built without: ${purpose}")
  endif()
endmacro()

perfconv_require(ZLIB zlib1g-dev zlib.h z)
perfconv_require(ZSTD libzstd-dev zstd.h zstd)
perfconv_require(PROTOBUF_C libprotobuf-c-dev protobuf-c/protobuf-c.h protobuf-c)
perfconv_require(XXHASH libxxhash-dev xxhash.h)
perfconv_require(PCRE2 libpcre2-dev pcre2.h pcre2-8)
perfconv_require(UTF8PROC libutf8proc-dev utf8proc.h utf8proc)

perfconv_optional(LZMA "MiniDebugInfo" lzma.h lzma)
perfconv_optional(BZIP2 "bzip2, as `perf archive` writes it" bzlib.h bz2)
perfconv_optional(LIBIBERTY "C++ demangling" libiberty/demangle.h iberty)
perfconv_optional(ISAL "Faster gzip" isa-l/igzip_lib.h isal)
