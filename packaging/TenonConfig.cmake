# find_package(Tenon) defines:
#
#   Tenon::Tenon         the C++ API, with MLIR's headers and shared libraries
#   Tenon::CAPI          the C API, with MLIR's own
#   Tenon::Runtime       the C API that calls compiled models, with no MLIR
#   Tenon::tenon-opt, Tenon::tenon-run
#   Tenon_STRATEGY_DIR   the shipped strategies
#   tenon_tablegen()     generates op definitions
#   tenon_transform()    applies a script to a payload
#
# Set MLIR_DIR for an MLIR 22 other than Debian's.

if(CMAKE_VERSION VERSION_LESS 3.20)
  message(FATAL_ERROR "Tenon needs CMake 3.20 or later")
endif()

# LLVM's package runs checks in C, even for a project in C++ alone.
enable_language(C)
include(CMakeFindDependencyMacro)
if(NOT MLIR_DIR)
  set(MLIR_DIR /usr/lib/llvm-22/lib/cmake/mlir)
endif()
find_dependency(MLIR CONFIG)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  set(Tenon_FOUND FALSE)
  set(Tenon_NOT_FOUND_MESSAGE "Tenon needs MLIR 22, but ${MLIR_DIR} holds ${LLVM_VERSION}")
  return()
endif()

get_filename_component(Tenon_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(Tenon_STRATEGY_DIR "${Tenon_PREFIX}/share/tenon/strategies")
if(TARGET Tenon::Tenon)
  return()
endif()

add_library(Tenon::Tenon SHARED IMPORTED)
set_target_properties(Tenon::Tenon PROPERTIES
  IMPORTED_LOCATION "${Tenon_PREFIX}/lib/libTenon.so"
  IMPORTED_SONAME libTenon.so
  INTERFACE_COMPILE_FEATURES cxx_std_17
  INTERFACE_INCLUDE_DIRECTORIES "${Tenon_PREFIX}/include;${MLIR_INCLUDE_DIRS};${LLVM_INCLUDE_DIRS}"
  INTERFACE_LINK_LIBRARIES "MLIR;LLVM")
if(NOT LLVM_ENABLE_ASSERTIONS)
  # With assertions on, MLIR's headers call functions that a release build leaves out.
  target_compile_definitions(Tenon::Tenon INTERFACE NDEBUG)
endif()

# MLIR's C API is named by file, as its targets would link a second, static MLIR.
add_library(Tenon::CAPI INTERFACE IMPORTED)
target_include_directories(Tenon::CAPI INTERFACE "${Tenon_PREFIX}/include" ${MLIR_INCLUDE_DIRS})
target_link_libraries(Tenon::CAPI INTERFACE
  $<TARGET_FILE:MLIRCAPIRegisterEverything> $<TARGET_FILE:MLIRCAPIIR>
  "${Tenon_PREFIX}/lib/libTenon.so" MLIR LLVM stdc++ m)

add_library(Tenon::Runtime SHARED IMPORTED)
set_target_properties(Tenon::Runtime PROPERTIES
  IMPORTED_LOCATION "${Tenon_PREFIX}/lib/libTenonRuntime.so"
  IMPORTED_SONAME libTenonRuntime.so
  INTERFACE_INCLUDE_DIRECTORIES "${Tenon_PREFIX}/include")

foreach(tool tenon-opt tenon-run)
  add_executable(Tenon::${tool} IMPORTED)
  set_target_properties(Tenon::${tool} PROPERTIES IMPORTED_LOCATION "${Tenon_PREFIX}/bin/${tool}")
endforeach()

# tenon_tablegen(TARGET TD_FILE OUTPUT FLAG...): makes OUTPUT, which TARGET can then include.
function(tenon_tablegen target td_file output)
  get_filename_component(td_file "${td_file}" ABSOLUTE)
  get_target_property(folders Tenon::Tenon INTERFACE_INCLUDE_DIRECTORIES)
  # Tenon's own files include each other without `tenon/`.
  list(GET folders 0 include)
  list(APPEND folders "${include}/tenon" "${CMAKE_CURRENT_SOURCE_DIR}")
  list(TRANSFORM folders PREPEND -I)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${output}")
  get_filename_component(folder "${output}" DIRECTORY)
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(OUTPUT "${output}"
    COMMAND mlir-tblgen ${ARGN} ${folders} "${td_file}" -o "${output}"
    DEPENDS "${td_file}" VERBATIM)
  target_sources(${target} PRIVATE "${output}")
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()

# tenon_transform(OUTPUT PAYLOAD [SCRIPT FILE] [ENTRY_POINT NAME]): makes OUTPUT of PAYLOAD.
function(tenon_transform output payload)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "SCRIPT;ENTRY_POINT" "")
  get_filename_component(payload "${payload}" ABSOLUTE)
  set(inputs "${payload}")
  set(flags)
  if(arg_SCRIPT)
    get_filename_component(script "${arg_SCRIPT}" ABSOLUTE)
    list(APPEND inputs "${script}")
    list(APPEND flags "--transform-preload-library=transform-library-paths={\"${script}\"}")
  endif()
  if(NOT arg_ENTRY_POINT)
    set(arg_ENTRY_POINT __transform_main)
  endif()
  add_custom_command(OUTPUT "${output}"
    COMMAND Tenon::tenon-opt "${payload}" ${flags}
            "--transform-interpreter=entry-point=${arg_ENTRY_POINT}" -o "${output}"
    DEPENDS ${inputs} Tenon::tenon-opt VERBATIM)
endfunction()
