fourcorner_module(engine
  backends.cpp
  chroma_filter.cpp
  convolve.cpp
  crop.cpp
  exposure.cpp
  feature2d.cpp
  fft.cpp
  load_cuda.cpp
  named_image.cpp
  processor.cpp
  processor_feature2d.cpp
  psf/beads.cpp
  psf/instrument.cpp
  psf/library.cpp
  psf/measured.cpp
  psf/optics.cpp
  sequence/calm_range.cpp
  sequence/captions.cpp
  sequence/context.cpp
  sequence/dependencies.cpp
  sequence/fixed_pattern.cpp
  sequence/frame_survey.cpp
  sequence/frame_tiles.cpp
  sequence/moving_layer.cpp
  sequence/recording_aligner.cpp
  sequence/saved_transforms.cpp
  sequence/state.cpp
  sequence/survey.cpp
  sequence/tiler.cpp
  sequence/volume_aligner.cpp
  sequence/volumes.cpp
  snapshot.cpp
  traits.cpp
  volume/block_io.cpp
  volume/volume_processor.cpp
  volume/whole_array.cpp
  zero_padding.cpp)
target_link_libraries(fourcorner_engine
  PUBLIC fourcorner_settings ${FOURCORNER_OPENCV_FEATURES}
  PRIVATE fourcorner_cpu fourcorner_motion opencv_imgproc fmt::fmt ${CMAKE_DL_LIBS})

set(plugin "")
if(FOURCORNER_HAS_CUDA)
  add_dependencies(fourcorner_engine fourcorner_cuda_plugin)
  set(plugin $<TARGET_FILE_NAME:fourcorner_cuda_plugin>)
endif()
set_source_files_properties(load_cuda.cpp PROPERTIES COMPILE_DEFINITIONS FOURCORNER_CUDA_PLUGIN="${plugin}")
fourcorner_precompile(engine)
