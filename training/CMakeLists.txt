# The FFTW that the program links statically cannot go into a shared library.
add_library(fourcorner_evidence MODULE EXCLUDE_FROM_ALL stripes_evidence.cpp tones_evidence.cpp ../modules/cpu/fft/fftw_plan.cpp)
set_target_properties(fourcorner_evidence PROPERTIES UNITY_BUILD OFF)
target_link_libraries(fourcorner_evidence PRIVATE fourcorner_filter opencv_imgproc OpenMP::OpenMP_CXX fftw3 fftw3f fftw3_threads fftw3f_threads)
target_include_directories(fourcorner_evidence SYSTEM PRIVATE ${FFTW_INCLUDE_DIRS})
fourcorner_compile_options(fourcorner_evidence)
