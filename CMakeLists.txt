cmake_minimum_required(VERSION 3.22)
project(davsim VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

option(DAVSIM_WERROR "Treat warnings as errors" OFF)
option(DAVSIM_TESTS "Build the tests and benchmarks" ON)
option(DAVSIM_UNITY "Compile sources in batches: a clean build is faster, and the build after an edit slower" OFF)
option(DAVSIM_SANITIZE "Build with AddressSanitizer and UBSan (g++)" OFF)

if(DAVSIM_SANITIZE)
    # Optimising instrumented code takes longer than running it as it is.
    set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1")
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=address,undefined)
    # Users' programs load the runtime, so they must load the sanitizer's library before it, whatever compiled them.
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so OUTPUT_VARIABLE sanitizer_library
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    add_compile_definitions(DAVSIM_SANITIZER_LIBRARY="${sanitizer_library}")
endif()

set(CMAKE_UNITY_BUILD ${DAVSIM_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
if(DAVSIM_UNITY AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # g++ takes a source in a batch for a header, where a member of an anonymous type would be a fault.
    add_compile_options(-Wno-subobject-linkage)
endif()

# A fused multiply-add rounds once where the chip rounds twice.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off $<$<BOOL:${DAVSIM_WERROR}>:-Werror>)

# The build tree has the layout of an installation, so the command finds its files in the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/davsim)

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
add_subdirectory(sim)
include(cmake/packaging.cmake)

if(DAVSIM_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
