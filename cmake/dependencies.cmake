find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(hwy REQUIRED)
find_package(Boost REQUIRED CONFIG COMPONENTS context)
pkg_check_modules(XxHash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(Zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(Zip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(Dw REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(Minpack REQUIRED IMPORTED_TARGET cminpack)
find_library(DAVSIM_LIBIBERTY iberty REQUIRED)

# Device code has one compiler. Its optimiser is part of the model, and the pass loads into no other version.
find_program(DAVSIM_LLVM_CONFIG llvm-config-19 REQUIRED)
execute_process(COMMAND ${DAVSIM_LLVM_CONFIG} --prefix OUTPUT_VARIABLE llvm_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
find_program(DAVSIM_DEVICE_COMPILER clang++ PATHS ${llvm_prefix}/bin NO_DEFAULT_PATH REQUIRED)

find_package(yaml-cpp REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp)
    add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

# SystemC 3 has a CMake package; Debian's 2.3.4 has only pkg-config. Both are built as C++17.
add_library(davsim_systemc INTERFACE)
target_compile_definitions(davsim_systemc INTERFACE SC_CPLUSPLUS=201703L)
find_package(SystemCLanguage CONFIG QUIET)
if(SystemCLanguage_FOUND)
    target_link_libraries(davsim_systemc INTERFACE SystemC::systemc)
else()
    pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET systemc)
    target_link_libraries(davsim_systemc INTERFACE PkgConfig::SystemC)
endif()

# Pages hold a copy of D3 5, with its licence. Without Debian's node-d3, set DAVSIM_D3_DIR to npm's package d3@5.
find_path(DAVSIM_D3_DIR dist/d3.min.js PATHS /usr/share/nodejs/d3 NO_DEFAULT_PATH REQUIRED)
find_file(DAVSIM_D3_LICENCE NAMES LICENSE copyright PATHS ${DAVSIM_D3_DIR} /usr/share/doc/node-d3 NO_DEFAULT_PATH REQUIRED)
