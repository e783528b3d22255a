find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

if(SKBUILD)
  # With nanobind's own half in a package of its own, one wheel serves every version of Python.
  set(split BACKEND_MODULE nanobind_backend)
endif()
nanobind_add_module(fourcorner_python ${split} NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN fourcorner
  block_runner.cpp
  frame_runner.cpp
  frames.cpp
  interruptible.cpp
  module.cpp
  part_runner.cpp
  parts.cpp
  recipe.cpp
  results.cpp
  volume_runner.cpp)
fourcorner_compile_options(fourcorner_python)
target_link_libraries(fourcorner_python PRIVATE fourcorner_engine opencv_imgproc fmt::fmt)
# So that nothing in it meets the FFTW or the OpenCV of another package.
target_link_options(fourcorner_python PRIVATE LINKER:--exclude-libs,ALL)

# The build folder has the package too, for the tests: put build/python-path on PYTHONPATH.
set(package ${PROJECT_BINARY_DIR}/python-path/fourcorner)
set_target_properties(fourcorner_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS fourcorner/*.py fourcorner/*.pyi fourcorner/*.yaml fourcorner/py.typed)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()
if(FOURCORNER_HAS_CUDA)
  add_custom_command(TARGET fourcorner_python POST_BUILD COMMAND ${CMAKE_COMMAND} -E create_symlink
    $<TARGET_FILE:fourcorner_cuda_plugin> ${package}/$<TARGET_FILE_NAME:fourcorner_cuda_plugin>)
endif()

if(SKBUILD)
  install(TARGETS fourcorner_python LIBRARY DESTINATION fourcorner COMPONENT python)
endif()
if(FOURCORNER_WHEEL_LICENCES)
  install(DIRECTORY ${FOURCORNER_WHEEL_LICENCES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses/bundled COMPONENT python)
endif()
if(SKBUILD AND FOURCORNER_HAS_CUDA)
  install(TARGETS fourcorner_cuda_plugin LIBRARY DESTINATION fourcorner COMPONENT python)
  # Where NVIDIA's packages put cuFFT, for CUDA 13 and for CUDA 12.
  set_property(TARGET fourcorner_cuda_plugin PROPERTY INSTALL_RPATH
    $ORIGIN/../nvidia/cu${CUDAToolkit_VERSION_MAJOR}/lib $ORIGIN/../nvidia/cufft/lib)
endif()
