# C that is made at build time. Sets PERFCONV_GENERATED_DIR and PERFCONV_GENERATED_SOURCES.

set(PERFCONV_GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)
set(PERFCONV_GENERATED_SOURCES "")
file(MAKE_DIRECTORY ${PERFCONV_GENERATED_DIR}/proto)

# proto/NAME.proto gives "proto/NAME.pb-c.h".
find_program(PERFCONV_PROTOC_C protoc-c REQUIRED)
file(GLOB schemas RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS proto/*.proto)
foreach(schema ${schemas})
  string(REGEX REPLACE "proto$" "pb-c" stem ${PERFCONV_GENERATED_DIR}/${schema})
  add_custom_command(OUTPUT ${stem}.c ${stem}.h
    COMMAND ${PERFCONV_PROTOC_C} --c_out=${PERFCONV_GENERATED_DIR} ${schema}
    DEPENDS ${schema} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
  set_source_files_properties(${stem}.c PROPERTIES COMPILE_OPTIONS -w)
  list(APPEND PERFCONV_GENERATED_SOURCES ${stem}.c ${stem}.h)
endforeach()

# formats/FORMAT/NAME.js gives "formats/FORMAT/NAME.js.inc": its bytes, as an initialiser.
file(GLOB assets RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS formats/*/*.html formats/*/*.css formats/*/*.js
     formats/*/*/*.css formats/*/*/*.js)
foreach(asset ${assets})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${asset})
  file(READ ${asset} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  file(CONFIGURE OUTPUT ${PERFCONV_GENERATED_DIR}/${asset}.inc CONTENT "${bytes}\n")
endforeach()

# All that has to be built before clang-tidy can run.
add_custom_target(perfconv_generated DEPENDS ${PERFCONV_GENERATED_SOURCES})
