fourcorner_module(cpu
  backend.cpp
  features/fast.cpp
  features/feature_finder.cpp
  features/matcher.cpp
  fft/fft_backend.cpp
  fft/fftw_plan.cpp
  filter/denoise_lanes.cpp
  filter/fft_convolver.cpp
  filter/frame_filter.cpp
  filter/separable_convolver.cpp
  filter/separable_kernel.cpp
  filter/volume_backend.cpp
  filter/weighted_sum.cpp
  motion/frame_motion.cpp
  motion/volume_motion.cpp
  worker.cpp)
fourcorner_compile_filters(fourcorner_cpu cpu/filter/executor.hpp fourcorner::cpu::Executor cpp)
target_compile_options(fourcorner_cpu PRIVATE -fno-trapping-math)
# Its vectors pass only between inlined functions.
set_source_files_properties(motion/frame_motion.cpp PROPERTIES COMPILE_OPTIONS -Wno-psabi SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(fourcorner_cpu
  PUBLIC fourcorner_core
  PRIVATE fourcorner_filter fourcorner_motion opencv_imgproc OpenMP::OpenMP_CXX PkgConfig::HWY
          ${FOURCORNER_FFTW_LIBRARIES} Threads::Threads)
target_include_directories(fourcorner_cpu SYSTEM PRIVATE ${FFTW_INCLUDE_DIRS})
fourcorner_precompile(cpu)
# Highway includes its files again for each instruction set.
set_source_files_properties(features/fast.cpp filter/denoise_lanes.cpp filter/weighted_sum.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
