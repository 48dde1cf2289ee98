# The job scripts find the program and the configs from their own place, so this layout is fixed.
set(data share/halogrid)
set(manual share/doc/halogrid)

# The installed program keeps the libraries that it was built with, also where they are modules.
set_target_properties(halogrid PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS halogrid DESTINATION bin)

# Not whole folders, where a user's results may lie.
file(GLOB configs CONFIGURE_DEPENDS configs/*.toml)
file(GLOB slurm_scripts CONFIGURE_DEPENDS jobscripts/*.sbatch)
file(GLOB pages CONFIGURE_DEPENDS docs/*.md docs/*.png)
install(FILES ${configs} configs/plate.h5 configs/seepage.h5 DESTINATION ${data}/configs)
install(PROGRAMS configs/make_inputs.py DESTINATION ${data}/configs)
install(FILES jobscripts/job.sh DESTINATION ${data}/jobscripts)
install(PROGRAMS ${slurm_scripts} jobscripts/scaling.sh DESTINATION ${data}/jobscripts)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${manual})
install(FILES ${pages} DESTINATION ${manual}/docs)

set(CPACK_GENERATOR TGZ)
# No source packages, which would take in the build and any results: git archive makes one.
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CPACK_PACKAGE_FILE_NAME "halogrid-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The halogrid authors")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# mpirun, and the daemon that OpenMPI starts for a lone rank.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin | mpich")
include(CPack)
