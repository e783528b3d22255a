# What the engine and the settings need. Configuring downloads nothing.

find_package(OpenCV REQUIRED)
if(OpenCV_VERSION VERSION_LESS 4.6)
  message(FATAL_ERROR "fourcorner needs OpenCV 4.6 or later; found ${OpenCV_VERSION}")
endif()
if(OpenCV_VERSION VERSION_LESS 5)
  set(FOURCORNER_OPENCV_FEATURES opencv_features2d)
  set(FOURCORNER_OPENCV_GEOMETRY opencv_calib3d)
else()
  set(FOURCORNER_OPENCV_FEATURES opencv_features)
  set(FOURCORNER_OPENCV_GEOMETRY opencv_geometry)
endif()
find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(fmt REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(FFTW REQUIRED fftw3>=3.3.9 fftw3f)
pkg_check_modules(HWY REQUIRED IMPORTED_TARGET libhwy>=1.0)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-cpp)

# FFTW's planner, wisdom and threads are globals, and no lock of ours would cover a program's own
# use of them. So the library has a copy of its own, linked statically and hidden.
set(FOURCORNER_FFTW_LIBRARIES "")
foreach(name fftw3_threads fftw3f_threads fftw3 fftw3f)
  find_library(FOURCORNER_${name} NAMES lib${name}.a ${name} HINTS ${FFTW_LIBRARY_DIRS} REQUIRED)
  list(APPEND FOURCORNER_FFTW_LIBRARIES ${FOURCORNER_${name}})
endforeach()
if(NOT FOURCORNER_fftw3 MATCHES "\\.a$")
  message(WARNING "FFTW has no static libraries here, so fourcorner shares its planner with the "
                  "program, which must not make FFTW plans while fourcorner works on the CPU.")
endif()
