# What the plugins share with the rest.
fourcorner_module(io_base
  atomic_file.cpp
  cameras.cpp
  image/orientation.cpp
  input_kind.cpp
  video/read/container_size.cpp)
target_link_libraries(fourcorner_io_base PUBLIC fourcorner_core PRIVATE fmt::fmt)

fourcorner_module(io
  checksum.cpp
  demo.cpp
  drawing.cpp
  file_format.cpp
  image/carried_tags.cpp
  image/exif.cpp
  image/geo_tags.cpp
  image/heif_reader.cpp
  image/jpeg_reader.cpp
  image/jpeg_sink.cpp
  image/literal_deflate.cpp
  image/opencv_reader.cpp
  image/png_reader.cpp
  image/png_sink.cpp
  image/tiff_directory.cpp
  image/tiff_reader.cpp
  image/tiff_sink.cpp
  image/tiff_tags.cpp
  image/webp_reader.cpp
  image/xmp.cpp
  list_folder.cpp
  live_capture.cpp
  natural_order.cpp
  open_source.cpp
  plugins.cpp
  products.cpp
  recording/find.cpp
  recording/names.cpp
  recording/ome.cpp
  recording/ome_optics.cpp
  recording/makers.cpp
  recording/stack.cpp
  tables/csv.cpp
  tables/json_line.cpp
  tables/npy.cpp
  tables/opencv_yaml.cpp
  tables/read_transforms.cpp)
target_link_libraries(fourcorner_io
  PUBLIC fourcorner_io_base
  PRIVATE opencv_imgproc fmt::fmt JPEG::JPEG PNG::PNG TIFF::TIFF nlohmann_json::nlohmann_json
          PkgConfig::EXIV2 PkgConfig::HEIF PkgConfig::ISAL PkgConfig::PUGIXML PkgConfig::WEBP)

# OpenCV's codecs and FFmpeg bring some two hundred libraries, which most jobs need not wait for.
fourcorner_plugin(opencv opencv_plugin.cpp)
target_link_libraries(fourcorner_opencv_plugin PRIVATE fourcorner_io_base opencv_imgcodecs opencv_videoio)

fourcorner_plugin(fits image/fits_plugin.cpp)
target_link_libraries(fourcorner_fits_plugin PRIVATE fourcorner_io_base PkgConfig::CFITSIO)
set_source_files_properties(file_format.cpp PROPERTIES COMPILE_DEFINITIONS
  "FOURCORNER_FITS_PLUGIN=\"$<TARGET_FILE_NAME:fourcorner_fits_plugin>\"")
if(FOURCORNER_HAS_FFMPEG)
  fourcorner_plugin(video
    video/complaints.cpp
    video/ffmpeg.cpp
    video/ffmpeg_plugin.cpp
    video/read/demuxer.cpp
    video/read/ffmpeg_source.cpp
    video/read/find_streams.cpp
    video/read/nal_units.cpp
    video/read/nvdec.cpp
    video/read/to_pixels.cpp
    video/split/parts_in_turn.cpp
    video/split/video_parts.cpp
    video/timeline.cpp
    video/write/encoder_choice.cpp
    video/write/ffmpeg_sink.cpp
    video/write/muxer.cpp
    video/write/stream_sink.cpp
    video/write/virtual_camera.cpp)
  target_link_libraries(fourcorner_video_plugin PRIVATE fourcorner_algo opencv_imgproc fmt::fmt PkgConfig::FFMPEG)
else()
  fourcorner_plugin(video video/videoio_fallback.cpp)
  target_link_libraries(fourcorner_video_plugin PRIVATE opencv_videoio)
endif()
target_link_libraries(fourcorner_video_plugin PRIVATE fourcorner_io_base)

add_dependencies(fourcorner_io fourcorner_fits_plugin fourcorner_opencv_plugin fourcorner_video_plugin)
set_source_files_properties(plugins.cpp PROPERTIES COMPILE_DEFINITIONS
  "FOURCORNER_OPENCV_PLUGIN=\"$<TARGET_FILE_NAME:fourcorner_opencv_plugin>\";FOURCORNER_VIDEO_PLUGIN=\"$<TARGET_FILE_NAME:fourcorner_video_plugin>\"")
fourcorner_precompile(io fmt/format.h)
fourcorner_precompile(video_plugin fmt/format.h)
