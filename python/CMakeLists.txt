# The package is put together in build/python, for the system's python3 unless pip is building it for its own.
if(NOT SKBUILD AND NOT Python_EXECUTABLE AND EXISTS /usr/bin/python3)
  set(Python_EXECUTABLE /usr/bin/python3 CACHE FILEPATH "The Python that the package is built for")
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
set(DYNASCOPE_PYTHON_PROGRAM "${Python_EXECUTABLE}" PARENT_SCOPE)
find_path(PYBIND11_INCLUDE_DIR pybind11/pybind11.h HINTS "${pybind11_INCLUDE_DIR}" REQUIRED)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)
set(package "${CMAKE_CURRENT_BINARY_DIR}/dynascope")

file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
python_add_library(dynascope_binding MODULE WITH_SOABI ${sources})
build_by_folder(dynascope_binding)
target_include_directories(dynascope_binding SYSTEM PRIVATE "${PYBIND11_INCLUDE_DIR}" "${DLPACK_INCLUDE_DIR}")
find_package(glm REQUIRED)
target_link_libraries(dynascope_binding PRIVATE dynascope_library dynascope_options glm::glm)
set_target_properties(dynascope_binding PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}"
                                                   CXX_VISIBILITY_PRESET hidden)

file(GLOB modules CONFIGURE_DEPENDS dynascope/*.py dynascope/*.pyi dynascope/py.typed)
add_custom_command(
  OUTPUT "${package}/keys.py"
  COMMAND "${CMAKE_COMMAND}" -E copy ${modules} "${package}"
  COMMAND Python::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/write_keys.py" "${package}"
  DEPENDS dynascope_binding write_keys.py ${modules}
  COMMENT "Putting the Python package together")
add_custom_target(dynascope_python ALL DEPENDS "${package}/keys.py")
add_dependencies(dynascope_python dynascope)

if(SKBUILD)
  set(site .)
  set_target_properties(dynascope_binding PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
else()
  set(site lib/python3/dist-packages)
  set_target_properties(dynascope_binding PROPERTIES INSTALL_RPATH "$ORIGIN/../../..")
endif()
install(TARGETS dynascope_binding DESTINATION "${site}/dynascope")
install(FILES ${modules} "${package}/keys.py" DESTINATION "${site}/dynascope")
