# What `cmake --install` gives. The installed tree can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(made ${PROJECT_BINARY_DIR}/packaging)
file(MAKE_DIRECTORY ${made})

set(targets perfconv perfconv_static)
if(PERFCONV_SHARED)
  list(APPEND targets perfconv_shared)
endif()
install(TARGETS ${targets} EXPORT perfconv INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/perfconv TYPE INCLUDE)
if(PERFCONV_PERF_TO_PROFILE)
  install(FILES ${PROJECT_BINARY_DIR}/perf_to_profile TYPE BIN)
endif()

# The CMake package.
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/perfconv)
install(EXPORT perfconv NAMESPACE perfconv:: FILE perfconv-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(${made}/perfconv-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES packaging/perfconv-config.cmake ${made}/perfconv-config-version.cmake DESTINATION ${package_dir})

# The pkg-config file.
file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(pc_private ${PERFCONV_LIBRARIES})
list(TRANSFORM pc_private REPLACE "^.*/lib([^/.]+)\\.[^/]*$" "\\1")
list(TRANSFORM pc_private REPLACE "^Threads::Threads$" "pthread")
list(TRANSFORM pc_private PREPEND -l)
list(JOIN pc_private " " pc_private)
configure_file(packaging/perfconv.pc.in ${made}/perfconv.pc @ONLY)
install(FILES ${made}/perfconv.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The manual page is made from --help, so the command has to run here.
if(NOT CMAKE_CROSSCOMPILING)
  set(template ${PROJECT_SOURCE_DIR}/packaging/perfconv.1.in)
  set(script ${PROJECT_SOURCE_DIR}/cmake/Manual.cmake)
  add_custom_command(OUTPUT ${made}/perfconv.1
    COMMAND ${CMAKE_COMMAND} -DPERFCONV=$<TARGET_FILE:perfconv> -DVERSION=${PROJECT_VERSION}
            -DTEMPLATE=${template} -DOUTPUT=${made}/perfconv.1 -P ${script}
    DEPENDS perfconv ${template} ${script} VERBATIM)
  add_custom_target(perfconv_manual ALL DEPENDS ${made}/perfconv.1)
  install(FILES ${made}/perfconv.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

install(FILES packaging/perfconv.bash RENAME perfconv
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES packaging/perfconv.zsh RENAME _perfconv DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(FILES packaging/perfconv.ps1 RENAME completion.ps1 DESTINATION ${CMAKE_INSTALL_DATADIR}/perfconv)
install(PROGRAMS tools/fleet/fleet.py DESTINATION ${CMAKE_INSTALL_DATADIR}/perfconv)
set(PERFCONV_WEB_APP "" CACHE PATH "The web app as `./dev build-js` makes it, to be installed too")
if(PERFCONV_WEB_APP)
  install(DIRECTORY ${PERFCONV_WEB_APP}/ DESTINATION ${CMAKE_INSTALL_DATADIR}/perfconv/web)
endif()
install(FILES LICENSE RENAME copyright TYPE DOC)
install(DIRECTORY docs/ TYPE DOC)
