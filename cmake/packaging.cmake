# What `cmake --install` copies, and the Debian package that CPack makes of it.
include(CMakePackageConfigHelpers)

# The command finds the rest from its own path, so these folders keep their names on every system.
install(TARGETS davsim DESTINATION bin)
install(TARGETS davsim_runtime davsim_pass davsim_replay DESTINATION lib/davsim)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/davsim DESTINATION share)
install(DIRECTORY traces DESTINATION share/davsim)
set(top_pages README.md README.zh-CN.md CHANGELOG.md CONTRIBUTING.md)
install(FILES ${top_pages} DESTINATION share/doc/davsim)
install(DIRECTORY docs DESTINATION share/doc/davsim)
# So that the manual's links and commands work where it is installed.
foreach(folder hwconfigs kernels traces)
    file(CREATE_LINK ../../davsim/${folder} ${PROJECT_BINARY_DIR}/CMakeFiles/${folder} SYMBOLIC)
    install(FILES ${PROJECT_BINARY_DIR}/CMakeFiles/${folder} DESTINATION share/doc/davsim)
endforeach()
# The notebooks are written from the manual, so a build has it where an installation does.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/doc/davsim)
foreach(part ${top_pages} docs hwconfigs kernels traces)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${part} ${PROJECT_BINARY_DIR}/share/doc/davsim/${part} SYMBOLIC)
endforeach()

write_basic_package_version_file(${PROJECT_BINARY_DIR}/davsimConfigVersion.cmake COMPATIBILITY AnyNewerVersion
                                 ARCH_INDEPENDENT)
install(FILES cmake/davsimConfig.cmake ${PROJECT_BINARY_DIR}/davsimConfigVersion.cmake DESTINATION lib/cmake/davsim)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The davsim project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Simulator of the Da Vinci AI Core, for Ascend C kernels")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "davsim runs Ascend C kernels without an NPU. It computes their values,\ntimes them, and says what would be faster.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Kernels are compiled when they are run.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "bubblewrap (>= 0.7), clang-19, g++ (>= 4:12)")
# For the references of launch files.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-numpy")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gdb")
include(CPack)
