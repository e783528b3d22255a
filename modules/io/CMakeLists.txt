file(GLOB preset_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/config/*.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${preset_files})
set(preset_entries "")
foreach(file IN LISTS preset_files)
  get_filename_component(name ${file} NAME_WE)
  file(READ ${file} yaml)
  string(APPEND preset_entries "      {\"${name}\", R\"yaml(${yaml})yaml\"},\n")
endforeach()
configure_file(src/settings/presets.cpp.in presets.cpp @ONLY)

fourcorner_module(io
  ${CMAKE_CURRENT_BINARY_DIR}/presets.cpp
  src/atomic_file.cpp
  src/checksum.cpp
  src/demo/demo_source.cpp
  src/demo/scenery.cpp
  src/file_format.cpp
  src/image/jpeg_reader.cpp
  src/image/opencv_reader.cpp
  src/image/orientation.cpp
  src/image/png_reader.cpp
  src/image/png_sink.cpp
  src/image/tiff_reader.cpp
  src/image/tiff_sink.cpp
  src/image/webp_reader.cpp
  src/list_folder.cpp
  src/open_source.cpp
  src/settings/node.cpp
  src/settings/read.cpp
  src/settings/scalars.cpp
  src/settings/write.cpp
  src/tables/csv.cpp
  src/tables/npy.cpp
  src/tables/opencv_yaml.cpp
  src/video/capture_source.cpp
  src/video/container_size.cpp)
target_include_directories(fourcorner_io PRIVATE src)
target_link_libraries(fourcorner_io
  PUBLIC fourcorner_core
  PRIVATE opencv_imgproc opencv_imgcodecs opencv_videoio fmt::fmt JPEG::JPEG PNG::PNG TIFF::TIFF
          PkgConfig::ISAL PkgConfig::WEBP PkgConfig::YAML)

if(FOURCORNER_HAS_FFMPEG)
  target_sources(fourcorner_io PRIVATE
    src/video/ffmpeg.cpp
    src/video/ffmpeg_sink.cpp
    src/video/ffmpeg_source.cpp
    src/video/frame_stamps.cpp
    src/video/holes.cpp
    src/video/nvdec.cpp
    src/video/soundtrack.cpp
    src/video/to_bgr.cpp)
  target_link_libraries(fourcorner_io PRIVATE fourcorner_algo PkgConfig::FFMPEG)
else()
  target_sources(fourcorner_io PRIVATE src/video/videoio_fallback.cpp)
endif()
