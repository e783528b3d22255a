fourcorner_module(cpu
  backend.cpp
  describe.cpp
  fast.cpp
  feature_finder.cpp
  fft_convolver.cpp
  fft_backend.cpp
  fftw_plan.cpp
  frame_filter.cpp
  frame_motion.cpp
  matcher.cpp
  real_fft.cpp
  separable_convolver.cpp
  separable_kernel.cpp
  volume_backend.cpp
  weighted_sum.cpp
  workbench.cpp)
target_compile_options(fourcorner_cpu PRIVATE -fno-trapping-math)
# Its vectors pass only between inlined functions.
set_source_files_properties(frame_motion.cpp PROPERTIES COMPILE_OPTIONS -Wno-psabi SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(fourcorner_cpu
  PUBLIC fourcorner_core
  PRIVATE fourcorner_filter fourcorner_motion opencv_imgproc OpenMP::OpenMP_CXX PkgConfig::HWY
          ${FOURCORNER_FFTW_LIBRARIES} Threads::Threads)
target_include_directories(fourcorner_cpu SYSTEM PRIVATE ${FFTW_INCLUDE_DIRS})
fourcorner_precompile(cpu)
# Highway includes its files again for each instruction set.
set_target_properties(fourcorner_cpu PROPERTIES UNITY_BUILD OFF)
