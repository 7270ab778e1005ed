# What `cmake --install` and `cpack` give. Presets, thumbnails and shaders are within the program.
if(SKBUILD)
  # A wheel has only the package, with the programs within it.
  install(TARGETS dynascope dynascope-import DESTINATION dynascope/bin)
  return()
endif()
include(GNUInstallDirs)
set(desktop "${PROJECT_SOURCE_DIR}/assets/desktop")
set(share "${CMAKE_INSTALL_DATAROOTDIR}")

install(TARGETS dynascope dynascope-import)
install(FILES "${desktop}/dynascope.desktop" DESTINATION "${share}/applications")
install(FILES "${desktop}/dynascope.svg" DESTINATION "${share}/icons/hicolor/scalable/apps")
install(FILES "${desktop}/dynascope.xml" DESTINATION "${share}/mime/packages")
install(FILES "${desktop}/completion.bash" DESTINATION "${share}/bash-completion/completions" RENAME dynascope)
install(FILES README.md CHANGELOG.md DESTINATION "${share}/doc/dynascope")
install(FILES LICENSE DESTINATION "${share}/doc/dynascope" RENAME copyright)
install(DIRECTORY docs DESTINATION "${share}/doc/dynascope")
install(DIRECTORY assets/thumbnails DESTINATION "${share}/doc/dynascope/assets")

# The program writes its own man page, which so lists every option that it has.
install(CODE "
  execute_process(COMMAND \"$<TARGET_FILE:dynascope>\" reference --man OUTPUT_FILE \"${PROJECT_BINARY_DIR}/dynascope.1\"
                  COMMAND_ERROR_IS_FATAL ANY)
  file(ARCHIVE_CREATE OUTPUT \"${PROJECT_BINARY_DIR}/dynascope.1.gz\" PATHS \"${PROJECT_BINARY_DIR}/dynascope.1\"
       FORMAT raw COMPRESSION GZip)")
install(FILES "${PROJECT_BINARY_DIR}/dynascope.1.gz" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME dynascope)
set(CPACK_PACKAGE_CONTACT "The Dynascope project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "simulations that run live in 3D, on a GPU or a CPU")
set(CPACK_PACKAGE_DESCRIPTION "Tumour angiogenesis, lattice Boltzmann flow, granular flow, reaction-diffusion,
neural gas and triangulations, in a desktop app or with no window.")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are opened while it runs, so the linker does not know of them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, libegl1, libgl1, libgl1-mesa-dri, fonts-dejavu-core")
if(TARGET dynascope_python)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", python3-numpy")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ffmpeg, openmpi-bin, shared-mime-info, bash-completion")
include(CPack)
