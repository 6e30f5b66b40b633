# The examples as tests. tests/packaging builds them against an installed perfconv.
foreach(example convert_in_memory upload_handler walk_samples)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE perfconv::static perfconv_flags)
endforeach()

set(demo ${PROJECT_SOURCE_DIR}/corpus/simpleperf/demo.data)
add_test(NAME example_convert_in_memory COMMAND convert_in_memory ${demo} demo.pb.gz)
set_tests_properties(example_convert_in_memory PROPERTIES LABELS example
  PASS_REGULAR_EXPRESSION "\"status\":\"ok\".*\"written\":[1-9]")
add_test(NAME example_walk_samples COMMAND walk_samples ${demo})
set_tests_properties(example_walk_samples PROPERTIES LABELS example
  PASS_REGULAR_EXPRESSION "game::Renderer::shade.*\n[1-9][0-9]* samples\n")
