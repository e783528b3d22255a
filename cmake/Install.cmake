# `cmake --install`, the package for find_package, and `cpack`.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/fourcorner)

install(TARGETS fourcorner EXPORT fourcorner LIBRARY FILE_SET HEADERS)
install(EXPORT fourcorner NAMESPACE fourcorner:: FILE fourcorner-targets.cmake DESTINATION ${package_folder})
configure_file(cmake/fourcorner-config.cmake.in package/fourcorner-config.cmake @ONLY)
write_basic_package_version_file(package/fourcorner-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_folder})
if(NOT FOURCORNER_APP)
  return()
endif()

install(TARGETS fourcorner_cli RUNTIME)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DATADIR}/fourcorner)
install(FILES scripts/fourcorner.sbatch DESTINATION ${CMAKE_INSTALL_DATADIR}/fourcorner)
install(FILES README.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
# The presets are compiled in. Their copies here are for reading and adapting.
install(DIRECTORY docs assets config DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The fourcorner project")
set(CPACK_PACKAGE_DESCRIPTION "A batch tool, a viewer and a C++ library.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS fonts-dejavu-core)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libopencv-dev)
if(FOURCORNER_HAS_CUDA)
  # NVIDIA's packages do not tell dpkg-shlibdeps which libraries they hold.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcufft-${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR}")
endif()
include(CPack)
