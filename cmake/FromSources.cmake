# How each library is compiled from an unpacked release, for any target.
#
# Their own build systems are not run: most are autotools, which would need a shell and a probe of each target. The
# objects become part of libperfconv, so that whoever links it needs nothing else. docs/platforms.md has the versions.

set(staged_headers ${PROJECT_BINARY_DIR}/dependencies)

# perfconv_compile(NAME FOLDER SOURCES pattern... [EXCEPT regex] [INCLUDE folder...] [DEFINE macro...])
# Patterns and folders are relative to FOLDER.
macro(perfconv_compile name folder)
  cmake_parse_arguments(arg "" EXCEPT "SOURCES;INCLUDE;DEFINE" ${ARGN})
  list(TRANSFORM arg_SOURCES PREPEND ${folder}/)
  list(TRANSFORM arg_INCLUDE PREPEND ${folder}/)
  file(GLOB files ${arg_SOURCES})
  if(arg_EXCEPT)
    list(FILTER files EXCLUDE REGEX "/[^/]*(${arg_EXCEPT})[^/]*$")
  endif()
  add_library(perfconv_${name} OBJECT ${files})
  set_target_properties(perfconv_${name} PROPERTIES C_EXTENSIONS ON POSITION_INDEPENDENT_CODE ON
                        C_VISIBILITY_PRESET hidden EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(perfconv_${name} PRIVATE ${arg_INCLUDE} ${staged_headers})
  target_compile_definitions(perfconv_${name} PRIVATE ${arg_DEFINE})
  target_compile_options(perfconv_${name} PRIVATE -w)
  list(APPEND PERFCONV_OBJECTS $<TARGET_OBJECTS:perfconv_${name}>)
endmacro()

# Gives a header the name by which it is included once it is installed.
macro(perfconv_stage_header file name)
  configure_file(${file} ${staged_headers}/${name} COPYONLY)
  list(APPEND PERFCONV_INCLUDE_DIRS ${staged_headers})
endmacro()

macro(perfconv_compile_zlib folder)
  # For macOS, zlib would make fdopen a macro, and break <stdio.h>.
  perfconv_compile(zlib ${folder} SOURCES *.c EXCEPT "gz|infback" DEFINE fdopen=fdopen)
  list(APPEND PERFCONV_INCLUDE_DIRS ${folder})
endmacro()

macro(perfconv_compile_zstd folder)
  set(unexported ZSTDLIB_VISIBLE= ZSTDERRORLIB_VISIBLE= ZSTDERRORLIB_VISIBILITY=)
  perfconv_compile(zstd ${folder}/lib SOURCES common/*.c compress/*.c decompress/*.c DEFINE ZSTD_TRACE=0 ${unexported})
  # Its one file of assembly, the decoder of literals, is for x86-64 outside Windows.
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_SYSTEM_NAME STREQUAL Linux)
    set(assembly ${folder}/lib/decompress/huf_decompress_amd64.S)
    set_source_files_properties(${assembly} PROPERTIES LANGUAGE C COMPILE_OPTIONS "-x;assembler-with-cpp")
    target_sources(perfconv_zstd PRIVATE ${assembly})
  else()
    target_compile_definitions(perfconv_zstd PRIVATE ZSTD_DISABLE_ASM)
  endif()
  list(APPEND PERFCONV_INCLUDE_DIRS ${folder}/lib)
  list(APPEND PERFCONV_FEATURES ${unexported})
endmacro()

macro(perfconv_compile_protobuf_c folder)
  perfconv_compile(protobuf_c ${folder} SOURCES protobuf-c/protobuf-c.c)
  list(APPEND PERFCONV_INCLUDE_DIRS ${folder})
endmacro()

macro(perfconv_compile_xxhash folder)
  perfconv_stage_header(${folder}/xxhash.h xxhash.h)
endmacro()

macro(perfconv_compile_pcre2 folder)
  perfconv_stage_header(${folder}/src/pcre2.h.generic pcre2.h)
  configure_file(${folder}/src/config.h.generic ${staged_headers}/pcre2/config.h COPYONLY)
  configure_file(${folder}/src/pcre2_chartables.c.dist ${staged_headers}/pcre2/chartables.c COPYONLY)
  perfconv_compile(pcre2 ${folder}/src SOURCES pcre2_*.c INCLUDE .
                   EXCEPT "chartables|dftables|fuzzsupport|jit_m|jit_test|printint|ucptables|dfa_|serialize"
                   DEFINE HAVE_CONFIG_H HAVE_MEMMOVE PCRE2_CODE_UNIT_WIDTH=8 PCRE2_STATIC SUPPORT_UNICODE)
  target_include_directories(perfconv_pcre2 BEFORE PRIVATE ${staged_headers}/pcre2)
  target_sources(perfconv_pcre2 PRIVATE ${staged_headers}/pcre2/chartables.c)
  list(APPEND PERFCONV_FEATURES PCRE2_STATIC)
endmacro()

macro(perfconv_compile_utf8proc folder)
  perfconv_compile(utf8proc ${folder} SOURCES utf8proc.c DEFINE UTF8PROC_STATIC)
  perfconv_stage_header(${folder}/utf8proc.h utf8proc.h)
  list(APPEND PERFCONV_FEATURES UTF8PROC_STATIC)
endmacro()

macro(perfconv_compile_lzma folder)
  set(macros HAVE_STDBOOL_H HAVE_STDINT_H HAVE_INTTYPES_H HAVE_STRING_H HAVE_LIMITS_H LZMA_API_STATIC
      HAVE_CHECK_CRC32 HAVE_CHECK_CRC64 HAVE_CHECK_SHA256 HAVE_DECODERS)
  foreach(filter LZMA1 LZMA2 DELTA X86 POWERPC IA64 ARM ARMTHUMB ARM64 SPARC)
    list(APPEND macros HAVE_DECODER_${filter})
  endforeach()
  set(unused "_mt|outqueue|hardware|tablegen|small|lzip|microlzma|alone|auto_|file_info|string_conv|memusage")
  if(PERFCONV_TESTS) # They pack what they then unpack.
    list(APPEND macros HAVE_ENCODERS HAVE_ENCODER_LZMA1 HAVE_ENCODER_LZMA2 HAVE_MF_HC3 HAVE_MF_HC4 HAVE_MF_BT4)
  else()
    string(APPEND unused "|encoder|easy_|fastpos|price")
  endif()
  perfconv_compile(lzma ${folder}/src/liblzma SOURCES */*.c EXCEPT "${unused}" DEFINE ${macros}
                   INCLUDE api common check lz rangecoder lzma delta simple ../common)
  list(APPEND PERFCONV_INCLUDE_DIRS ${folder}/src/liblzma/api)
  list(APPEND PERFCONV_FEATURES LZMA_API_STATIC)
endmacro()

macro(perfconv_compile_bzip2 folder)
  perfconv_compile(bzip2 ${folder} SOURCES blocksort.c bzlib.c compress.c crctable.c decompress.c huffman.c randtable.c)
  perfconv_stage_header(${folder}/bzlib.h bzlib.h)
endmacro()

macro(perfconv_compile_libiberty folder)
  perfconv_compile(libiberty ${folder} SOURCES libiberty/cp-demangle.c libiberty/cp-demint.c INCLUDE include
                   DEFINE HAVE_STDLIB_H HAVE_STRING_H HAVE_LIMITS_H HAVE_DECL_BASENAME=1)
  foreach(header ansidecl.h demangle.h libiberty.h)
    perfconv_stage_header(${folder}/include/${header} libiberty/${header})
  endforeach()
endmacro()

# The assembly of ISA-L's deflate and CRC-32, which picks its instructions when it runs.
macro(perfconv_assemble_isal folder format)
  find_program(PERFCONV_NASM nasm REQUIRED)
  file(MAKE_DIRECTORY ${staged_headers}/nasm)
  file(GLOB files RELATIVE ${folder} ${folder}/crc/crc16_*.asm ${folder}/crc/crc32_*.asm ${folder}/crc/crc_*.asm
       ${folder}/igzip/adler32_*.asm ${folder}/igzip/*_0[46].asm ${folder}/igzip/*_01.asm ${folder}/igzip/*finish.asm
       ${folder}/igzip/igzip_body.asm ${folder}/igzip/igzip_icf_body*.asm ${folder}/igzip/igzip_multibinary.asm
       ${folder}/igzip/igzip_deflate_hash.asm ${folder}/igzip/proc_heap.asm ${folder}/igzip/rfc1951_lookup.asm)
  list(FILTER files EXCLUDE REGEX "_06|by16_10|decode_block") # AVX-512, and inflating.
  set(objects "")
  foreach(file ${files})
    get_filename_component(object ${file} NAME_WE)
    set(object ${staged_headers}/nasm/${object}${CMAKE_C_OUTPUT_EXTENSION})
    add_custom_command(OUTPUT ${object} DEPENDS ${folder}/${file} WORKING_DIRECTORY ${folder} VERBATIM
      COMMAND ${PERFCONV_NASM} --reproducible -w-all -f ${format} -DAS_FEATURE_LEVEL=4 -Iinclude/ -Iigzip/ -Icrc/
              -o ${object} ${file})
    list(APPEND objects ${object})
  endforeach()
  add_custom_target(perfconv_isal_assembly DEPENDS ${objects})
  add_dependencies(perfconv_isal perfconv_isal_assembly)
  list(APPEND PERFCONV_OBJECTS ${objects})
endmacro()

macro(perfconv_compile_isal folder)
  perfconv_compile(isal ${folder} INCLUDE include igzip
                   SOURCES crc/crc*_base.c igzip/adler32_base.c igzip/encode_df.c igzip/flatten_ll.c igzip/huff_codes.c
                           igzip/hufftables_c.c igzip/igzip.c igzip/igzip_base.c igzip/igzip_icf_b*.c)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_SYSTEM_NAME STREQUAL Linux)
    perfconv_assemble_isal(${folder} elf64)
  else()
    target_sources(perfconv_isal PRIVATE ${folder}/crc/crc_base_aliases.c ${folder}/igzip/igzip_base_aliases.c
                   ${folder}/igzip/igzip_inflate.c ${folder}/igzip/proc_heap_base.c)
  endif()
  foreach(header crc.h igzip_lib.h types.h)
    perfconv_stage_header(${folder}/include/${header} isa-l/${header})
  endforeach()
endmacro()

# For the tests alone.
macro(perfconv_compile_cunit folder)
  perfconv_compile(cunit ${folder}/CUnit SOURCES Sources/Basic/*.c Sources/Framework/*.c INCLUDE Headers)
  foreach(header Basic.h CUError.h CUnit.h TestDB.h TestRun.h)
    perfconv_stage_header(${folder}/CUnit/Headers/${header} CUnit/${header})
  endforeach()
endmacro()

# For the command alone. It takes the place of malloc().
macro(perfconv_compile_mimalloc folder)
  perfconv_compile(mimalloc ${folder} SOURCES src/static.c INCLUDE include DEFINE MI_MALLOC_OVERRIDE MI_DEBUG=0)
  target_compile_options(perfconv_mimalloc PRIVATE -fno-builtin-malloc -ftls-model=local-exec)
endmacro()
