# A project that uses perfconv: an installed one, or with -DREPOSITORY=URL one that it fetches.
cmake_minimum_required(VERSION 3.18)
project(consumer LANGUAGES C)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(perfconv GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(perfconv)
else()
  find_package(perfconv 1 REQUIRED)
endif()

add_executable(with_shared walk_samples.c)
target_link_libraries(with_shared PRIVATE perfconv::perfconv)
add_executable(with_static walk_samples.c)
target_link_libraries(with_static PRIVATE perfconv::static)
add_custom_target(version ALL COMMAND perfconv::command --version)
