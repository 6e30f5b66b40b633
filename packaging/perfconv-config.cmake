# Gives perfconv::perfconv (the shared library, if it was built), perfconv::static and perfconv::command.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/perfconv-targets.cmake)
