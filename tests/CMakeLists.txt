set(PERFCONV_INCLUDE_DIRS "")
set(PERFCONV_LIBRARIES "")
set(PERFCONV_OBJECTS "")
perfconv_require(CUNIT libcunit1-dev CUnit/CUnit.h cunit)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources} ${PERFCONV_OBJECTS})
target_include_directories(test_support SYSTEM PUBLIC ${PERFCONV_INCLUDE_DIRS})
target_compile_definitions(test_support PRIVATE PC_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC perfconv_inside perfconv_static ${PERFCONV_LIBRARIES})

# core/base/hash_test.c is the program and the test core_base_hash_test.
add_custom_target(unit_tests)
file(GLOB_RECURSE unit_tests RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *_test.c)
foreach(source ${unit_tests})
  string(REGEX REPLACE "\\.c$" "" name ${source})
  string(REPLACE "/" "_" name ${name})
  # A test that includes a POSIX header is for Windows only if it provides for it.
  file(STRINGS ${source} posix_lines REGEX "^#include <(fcntl|ftw|pthread|signal|unistd|sys/)|_WIN32")
  if(WIN32 AND posix_lines AND NOT posix_lines MATCHES _WIN32)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: a unit test of what only POSIX systems have")
    set_tests_properties(${name} PROPERTIES LABELS unit SKIP_REGULAR_EXPRESSION skipped)
    continue()
  endif()
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_dependencies(unit_tests ${name})
  add_test(NAME ${name} COMMAND ${name})
  if(source MATCHES "^sweep/")
    target_sources(${name} PRIVATE sweep/specimen.c)
    set_tests_properties(${name} PROPERTIES LABELS sweep)
  else()
    set_tests_properties(${name} PROPERTIES LABELS unit)
  endif()
endforeach()

set(command $<TARGET_FILE:perfconv>)
if(CMAKE_CROSSCOMPILING_EMULATOR)
  set(command ${CMAKE_CURRENT_BINARY_DIR}/perfconv)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  if(NOT WIN32)
    string(APPEND emulator [[ -0 "$0"]])
  endif()
  configure_file(emulated.sh.in ${command} @ONLY)
endif()

# perfconv_python_test(NAME LABEL SCRIPT [ARGUMENT...])
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
function(perfconv_python_test name label)
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
  set_tests_properties(${name} PROPERTIES LABELS ${label} SKIP_RETURN_CODE 77 ENVIRONMENT
    "PERFCONV=${command};PERFCONV_BUILD=${PROJECT_BINARY_DIR};PERFCONV_SYSTEM=${CMAKE_SYSTEM_NAME};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests")
endfunction()

# command/test_info.py is the test command_info, with the label "command".
file(GLOB script_tests RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS command/test_*.py compatibility/test_*.py
     interop/test_*.py)
foreach(script ${script_tests})
  string(REGEX REPLACE "/test_(.*)\\.py$" "_\\1" name ${script})
  get_filename_component(label ${script} DIRECTORY)
  perfconv_python_test(${name} ${label} run_unittest.py ${script})
endforeach()

if(WIN32) # The rest serves fuzzing and the comparisons with the tools of Linux.
  target_compile_definitions(core_unwind_libdw_test PRIVATE PC_HAVE_LIBDW=0)
  return()
endif()

# The readers of source lines on their own, for tests/interop and tools/bench/dwarf.py.
add_executable(dwarf_lookup ${PROJECT_SOURCE_DIR}/tools/bench/dwarf_lookup.c)
target_link_libraries(dwarf_lookup PRIVATE perfconv_inside perfconv_static)

# That program and the test of unwind tables compare us with elfutils' libdw, where it is installed.
if(PERFCONV_SYSTEM_LIBRARIES)
  find_path(PERFCONV_LIBDW_INCLUDE_DIR elfutils/libdw.h)
  find_library(PERFCONV_dw_LIBRARY dw)
  find_library(PERFCONV_elf_LIBRARY elf)
endif()
foreach(target dwarf_lookup core_unwind_libdw_test)
  if(PERFCONV_LIBDW_INCLUDE_DIR AND PERFCONV_dw_LIBRARY AND PERFCONV_elf_LIBRARY)
    target_compile_definitions(${target} PRIVATE PC_HAVE_LIBDW=1)
    target_include_directories(${target} SYSTEM PRIVATE ${PERFCONV_LIBDW_INCLUDE_DIR})
    target_link_libraries(${target} PRIVATE ${PERFCONV_dw_LIBRARY} ${PERFCONV_elf_LIBRARY})
  else()
    target_compile_definitions(${target} PRIVATE PC_HAVE_LIBDW=0)
  endif()
endforeach()

add_subdirectory(${PROJECT_SOURCE_DIR}/fuzz ${PROJECT_BINARY_DIR}/fuzz)

# The command_awkward_* tests count instructions in this program.
add_executable(awkward_runner awkward_runner.c)
target_link_libraries(awkward_runner PRIVATE perfconv_static perfconv_flags)
