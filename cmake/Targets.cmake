# The compiler settings that all of the project's targets share.

find_program(FOURCORNER_CCACHE ccache)
if(FOURCORNER_CCACHE AND PROJECT_IS_TOP_LEVEL)
  # So that it takes precompiled headers, and serves every build folder and every clone alike.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros
      CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${FOURCORNER_CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()

function(fourcorner_compile_options target)
  # No fused multiply-adds but those we write: features must not depend on the processor.
  set(cxx -Wall -Wextra -Wpedantic -Wshadow -ffp-contract=off -fno-math-errno)
  set(cuda --extended-lambda --expt-relaxed-constexpr -Xcompiler=-Wall,-Wextra)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 sees an overlap in every "text" + std::string (its bug 105329).
    list(APPEND cxx -Wno-restrict)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND target MATCHES "_(batch|settings|video_plugin)$")
    # std::string turns these off for itself, but a precompiled header forgets that.
    list(APPEND cxx -Wno-array-bounds -Wno-stringop-overflow)
  endif()
  if(FOURCORNER_WERROR)
    list(APPEND cxx -Werror)
    list(APPEND cuda -Werror=all-warnings -Xcompiler=-Werror)
  endif()
  # These touch no pixels, so optimising them further would only slow the build.
  if(target MATCHES "_(cli|plain|view|app_common)$" OR (FOURCORNER_SANITIZE AND target MATCHES "_(batch|settings)$"))
    list(APPEND cxx -O0)
  elseif(target MATCHES "_(batch|settings)$")
    list(APPEND cxx -O1)
  endif()
  if(FOURCORNER_SANITIZE)
    list(APPEND cxx -fsanitize=${FOURCORNER_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${target} PUBLIC -fsanitize=${FOURCORNER_SANITIZE})
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${cxx}>"
                                           "$<$<COMPILE_LANGUAGE:CUDA>:${cuda}>")
endfunction()

# fourcorner_precompile(NAME HEADER...) parses those and the usual headers once for all of the target
# fourcorner_NAME. They take more than half of the time of most files. Where a module's files are
# compiled as one, that pays only for those that still take many runs of the compiler.
function(fourcorner_precompile name)
  if(CMAKE_UNITY_BUILD AND NOT name MATCHES "^(tests|desktop)$")
    return()
  endif()
  foreach(header algorithm chrono filesystem fstream functional future map set thread variant
                 opencv2/core.hpp ${ARGN})
    target_precompile_headers(fourcorner_${name} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
endfunction()

# fourcorner_module(NAME SOURCE...) makes the static library fourcorner_NAME.
function(fourcorner_module name)
  add_library(fourcorner_${name} STATIC ${ARGN})
  target_compile_features(fourcorner_${name} PUBLIC cxx_std_20)
  fourcorner_compile_options(fourcorner_${name})
endfunction()

# fourcorner_plugin(NAME SOURCE...) makes fourcorner_NAME_plugin, which programs load when they need
# it. It exports one symbol of that name. That is internal, so it serves its own version only.
function(fourcorner_plugin name)
  set(target fourcorner_${name}_plugin)
  add_library(${target} MODULE ${ARGN})
  fourcorner_compile_options(${target})
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map)
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
  if(NOT FOURCORNER_SANITIZE)
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
  set_target_properties(${target} PROPERTIES OUTPUT_NAME fourcorner-${name}-${PROJECT_VERSION})
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()
