fourcorner_module(cpu
  src/backend.cpp
  src/describe.cpp
  src/fast.cpp
  src/feature_stage.cpp
  src/fft_convolver.cpp
  src/fft_engine.cpp
  src/fftw_plan.cpp
  src/frame_filter.cpp
  src/matcher.cpp
  src/real_fft.cpp
  src/separable_convolver.cpp
  src/separable_kernel.cpp
  src/weighted_sum.cpp)
# Highway includes a source file again for each instruction set, by its path from here.
target_include_directories(fourcorner_cpu PRIVATE src)
target_compile_options(fourcorner_cpu PRIVATE -fno-trapping-math)
target_link_libraries(fourcorner_cpu
  PUBLIC fourcorner_core
  PRIVATE fourcorner_filter opencv_imgproc OpenMP::OpenMP_CXX PkgConfig::HWY
          ${FFTW_THREADS} ${FFTWF_THREADS} PkgConfig::FFTW)
