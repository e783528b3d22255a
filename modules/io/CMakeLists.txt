fourcorner_module(io
  atomic_file.cpp
  checksum.cpp
  demo/demo_source.cpp
  demo/scenery.cpp
  drawing.cpp
  file_format.cpp
  image/exif.cpp
  image/jpeg_reader.cpp
  image/opencv_reader.cpp
  image/orientation.cpp
  image/png_reader.cpp
  image/png_sink.cpp
  image/tiff_reader.cpp
  image/tiff_sink.cpp
  image/webp_reader.cpp
  list_folder.cpp
  open_source.cpp
  tables/csv.cpp
  tables/npy.cpp
  tables/opencv_yaml.cpp
  video/capture_source.cpp
  video/container_size.cpp)
target_link_libraries(fourcorner_io
  PUBLIC fourcorner_core
  PRIVATE opencv_imgproc opencv_imgcodecs opencv_videoio fmt::fmt JPEG::JPEG PNG::PNG TIFF::TIFF
          PkgConfig::ISAL PkgConfig::WEBP)

if(FOURCORNER_HAS_FFMPEG)
  target_sources(fourcorner_io PRIVATE
    video/ffmpeg.cpp
    video/ffmpeg_sink.cpp
    video/ffmpeg_source.cpp
    video/frame_stamps.cpp
    video/holes.cpp
    video/nvdec.cpp
    video/soundtrack.cpp
    video/to_bgr.cpp)
  target_link_libraries(fourcorner_io PRIVATE fourcorner_algo PkgConfig::FFMPEG)
else()
  target_sources(fourcorner_io PRIVATE video/videoio_fallback.cpp)
endif()
