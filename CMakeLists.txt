cmake_minimum_required(VERSION 3.21)
project(lagwise LANGUAGES CXX)

option(LAGWISE_WERROR "Treat compiler warnings as errors" OFF)
option(LAGWISE_EVERY_PROCESSOR "Compile for AVX-512 even if this machine lacks it" OFF)
option(LAGWISE_SHARE_HEADERS "Compile several files as one, which clang-tidy cannot follow" ON)
option(LAGWISE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
set(LAGWISE_XSIMD_DIR "" CACHE PATH "Folder that holds xsimd/xsimd.hpp")
set(LAGWISE_POCKETFFT_HEADER "" CACHE FILEPATH "The header-only pocketfft")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Link-time optimisation could move wide instructions into code that every processor runs.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

find_package(Python 3.14 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

if(NOT LAGWISE_XSIMD_DIR OR NOT LAGWISE_POCKETFFT_HEADER)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c
            "import importlib.util as u; print(u.find_spec('pythran').submodule_search_locations[0])"
    OUTPUT_VARIABLE pythran OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(TO_CMAKE_PATH "${pythran}" pythran)
  if(NOT LAGWISE_XSIMD_DIR)
    set(LAGWISE_XSIMD_DIR "${pythran}")
  endif()
  if(NOT LAGWISE_POCKETFFT_HEADER)
    set(LAGWISE_POCKETFFT_HEADER "${pythran}/pythonic/numpy/fft/pocketfft.hpp")
  endif()
endif()
configure_file("${LAGWISE_POCKETFFT_HEADER}" include/pocketfft_hdronly.h COPYONLY)

add_library(settings INTERFACE)
target_include_directories(settings INTERFACE cpp)
target_include_directories(settings SYSTEM INTERFACE "${LAGWISE_XSIMD_DIR}"
                                                     "${PROJECT_BINARY_DIR}/include")
if(MSVC)
  target_compile_options(settings INTERFACE /W3 /utf-8 $<$<BOOL:${LAGWISE_WERROR}>:/WX>)
else()
  target_compile_options(settings INTERFACE -Wall -Wextra -Wpedantic -Wshadow -fno-math-errno
                                            $<$<BOOL:${LAGWISE_WERROR}>:-Werror>)
endif()
# GCC spends less time on freeing its own memory.
target_compile_options(settings INTERFACE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=524288>)
if(LAGWISE_SANITIZE)
  target_compile_options(settings INTERFACE -fsanitize=address,undefined -O1 -g1
                                            -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  target_link_options(settings INTERFACE -fsanitize=address,undefined)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cpp/lagwise/*.cpp cpp/bindings/*.cpp)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS cpp/lagwise/*.simd.cpp)
file(GLOB filters cpp/lagwise/arima/*.simd.cpp)
list(REMOVE_ITEM kernels ${filters})
list(FILTER sources EXCLUDE REGEX "\\.simd\\.cpp$")
pybind11_add_module(_core ${sources})
target_link_libraries(_core PRIVATE settings)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 sees an impossible copy wherever a literal is put before a std::string.
  target_compile_options(_core PRIVATE -Wno-restrict -Wno-array-bounds -Wno-stringop-overflow
                                       -Wno-stringop-overread)
endif()
if(LAGWISE_SHARE_HEADERS)
  # Most of a file's compile time goes to its headers, so each folder is compiled as one file,
  # with the folders inside it.
  foreach(source IN LISTS sources)
    string(REGEX REPLACE "^.*/cpp/(lagwise/)?([a-z]+)/.*$" "\\2" group "${source}")
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes the sources of such a file for headers.
  target_compile_options(settings INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()

# Every *.simd.cpp is compiled once per instruction set. They are linked last and narrowest first,
# so that of several copies of one inline function the linker keeps the one that runs everywhere.
function(add_instruction_set name)
  foreach(part kernels filters)
    set(library ${name}_${part})
    add_library(${library} OBJECT ${${part}})
    target_link_libraries(${library} PRIVATE settings)
    target_compile_definitions(${library} PRIVATE LAGWISE_TARGET=${name})
    target_compile_options(${library} PRIVATE ${ARGN})
    set_target_properties(${library} PROPERTIES UNITY_BUILD ${LAGWISE_SHARE_HEADERS}
                                                UNITY_BUILD_BATCH_SIZE 0)
    target_link_libraries(_core PRIVATE $<TARGET_OBJECTS:${library}>)
  endforeach()
  if(NOT MSVC)
    # Double-double arithmetic needs each operation rounded as written.
    target_compile_options(${name}_filters PRIVATE -ffp-contract=off)
  endif()
endfunction()

add_instruction_set(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  target_compile_definitions(settings INTERFACE LAGWISE_X86)
  set(avx2 -mavx2 -mfma)
  # GCC 12 warns about the deliberately undefined operands in its own AVX-512 intrinsics.
  set(avx512 -mavx512f -mavx512cd -mavx512dq -mfma $<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized>
             $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  if(MSVC)
    set(avx2 /arch:AVX2)
    set(avx512 /arch:AVX512)
  else()
    include(CheckCXXSourceCompiles)
    set(CMAKE_REQUIRED_FLAGS -march=native)
    check_cxx_source_compiles("#ifdef __AVX512DQ__\n#error\n#endif\nint main() {}" LACKS_AVX512)
  endif()
  add_instruction_set(avx2 ${avx2})
  if(LAGWISE_EVERY_PROCESSOR OR NOT LACKS_AVX512)
    target_compile_definitions(settings INTERFACE LAGWISE_AVX512)
    add_instruction_set(avx512 ${avx512})
  endif()
endif()

install(TARGETS _core DESTINATION lagwise)
