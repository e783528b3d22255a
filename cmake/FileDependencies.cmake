# What reading and writing files needs. app/ finds its own.

find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(CFITSIO REQUIRED IMPORTED_TARGET cfitsio)
pkg_check_modules(EXIV2 REQUIRED IMPORTED_TARGET exiv2>=0.27)
pkg_check_modules(HEIF REQUIRED IMPORTED_TARGET libheif>=1.15)
pkg_check_modules(PUGIXML REQUIRED IMPORTED_TARGET pugixml)
pkg_check_modules(WEBP REQUIRED IMPORTED_TARGET libwebpdemux libwebp)

set(FOURCORNER_HAS_FFMPEG OFF)
if(FOURCORNER_FFMPEG)
  pkg_check_modules(FFMPEG IMPORTED_TARGET libavformat>=59.27 libavcodec libavutil
                    libswresample libswscale)
  if(FFMPEG_FOUND)
    set(FOURCORNER_HAS_FFMPEG ON)
  elseif(NOT FOURCORNER_FFMPEG STREQUAL "AUTO")
    message(FATAL_ERROR "FOURCORNER_FFMPEG is ON, but FFmpeg 5.1 or later was not found")
  endif()
endif()
