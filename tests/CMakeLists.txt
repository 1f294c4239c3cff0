find_package(Catch2 REQUIRED)

add_library(test_main STATIC support/main.cpp)
target_include_directories(test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_main PUBLIC Catch2::Catch2)
# Unoptimised tests build several times faster, and the work that they do is in the optimised libraries.
target_compile_options(test_main PUBLIC -O0)

# davsim_test([WING/]FOLDER LIBRARY...): the program test_FOLDER from every source below that folder of tests/.
function(davsim_test path)
    cmake_path(GET path FILENAME folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${path}/*.cpp)
    list(FILTER sources EXCLUDE REGEX "/fixtures/")
    add_executable(test_${folder} ${sources})
    target_link_libraries(test_${folder} PRIVATE test_main ${ARGN})
    set_target_properties(test_${folder} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_dependencies(test_${folder} davsim_data)
    add_test(NAME ${folder} COMMAND test_${folder})
    set_tests_properties(${folder} PROPERTIES TIMEOUT 1200)
endfunction()

# Tests find their files through support/paths.h.
add_library(test_paths STATIC support/paths.cpp)
target_include_directories(test_paths PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_paths PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(test_main PUBLIC test_paths)

add_library(test_browser STATIC support/browser.cpp)
target_compile_options(test_browser PRIVATE -O0)
target_link_libraries(test_browser PUBLIC davsim_base test_paths nlohmann_json::nlohmann_json)

add_library(test_device STATIC support/test_device.cpp)
target_link_libraries(test_device PUBLIC davsim_api test_main)

davsim_test(layers davsim_base)
davsim_test(common/base davsim_base)
davsim_test(common/isa davsim_isa)
davsim_test(common/config davsim_config)
davsim_test(common/protocol davsim_protocol)
davsim_test(runtime/execute test_device)
davsim_test(runtime/api test_device)
davsim_test(runtime/rules test_device davsim_analysis davsim_check)
davsim_test(runtime/vector test_device)
davsim_test(runtime/library test_device)
davsim_test(runtime/matmul test_device)
davsim_test(runtime/cube test_device)
# g++ 13 and later take the launch that run_on_cube returns for a part of its temporary argument.
target_compile_options(test_cube PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-reference>)
davsim_test(runtime/architecture test_device davsim_check davsim_timing)
target_compile_definitions(test_architecture PRIVATE DAVSIM_ARCH=3510)
davsim_test(runtime/cube950 test_device davsim_check nlohmann_json::nlohmann_json)
add_dependencies(test_cube950 davsim)
target_compile_definitions(test_cube950 PRIVATE DAVSIM_ARCH=3510)
davsim_test(compiler/compile davsim_compile)
davsim_test(compiler/pass davsim_isa nlohmann_json::nlohmann_json)
add_dependencies(test_pass davsim)
davsim_test(tools/launch_file davsim_launch_file)
davsim_test(model/check davsim_check)
davsim_test(model/timing davsim_timing)
davsim_test(model/analysis davsim_analysis)
davsim_test(model/advice test_device davsim_analysis davsim_check)
davsim_test(tools/report davsim_report test_browser)
add_dependencies(test_report davsim)
davsim_test(tools/cli davsim_base nlohmann_json::nlohmann_json)
add_dependencies(test_cli davsim)
davsim_test(tools/validate davsim_validate nlohmann_json::nlohmann_json)
add_dependencies(test_validate davsim)
davsim_test(tools/calibrate davsim_calibrate nlohmann_json::nlohmann_json)
add_dependencies(test_calibrate davsim)
davsim_test(tools/sweep davsim_sweep test_browser nlohmann_json::nlohmann_json)
add_dependencies(test_sweep davsim)
davsim_test(runtime/simt davsim_base nlohmann_json::nlohmann_json)
add_dependencies(test_simt davsim)
davsim_test(runtime/registers davsim_base nlohmann_json::nlohmann_json)
add_dependencies(test_registers davsim)
davsim_test(tools/driver davsim_driver)
davsim_test(compiler/project davsim_driver nlohmann_json::nlohmann_json)
add_dependencies(test_project davsim)
davsim_test(untidy davsim_analysis nlohmann_json::nlohmann_json)
add_dependencies(test_untidy davsim)
davsim_test(install davsim_base nlohmann_json::nlohmann_json)
add_dependencies(test_install davsim)
add_dependencies(test_compile davsim_runtime)
add_dependencies(test_driver davsim_runtime)
add_dependencies(test_project davsim_runtime)

davsim_test(tools/lesson davsim_lesson nlohmann_json::nlohmann_json)
add_dependencies(test_lesson davsim)
davsim_test(tools/grade davsim_base nlohmann_json::nlohmann_json)
add_dependencies(test_grade davsim)
set_tests_properties(grade PROPERTIES LABELS long COST 100)
file(GLOB lessons CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/kernels/lessons
     ${PROJECT_SOURCE_DIR}/kernels/lessons/*/lesson.yaml)
list(TRANSFORM lessons REPLACE "/lesson.yaml" "")
foreach(lesson IN LISTS lessons)
    add_test(NAME lesson-${lesson} COMMAND test_lesson [course])
    set_tests_properties(lesson-${lesson} PROPERTIES LABELS course ENVIRONMENT DAVSIM_LESSON=${lesson} TIMEOUT 1200)
endforeach()

# Debian's packages are for the system's own Python, which need not be the first on PATH.
find_program(DAVSIM_PYTHON python3 HINTS /usr/bin)
add_test(NAME python COMMAND ${DAVSIM_PYTHON} -B -m pytest -q WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(python PROPERTIES TIMEOUT 1200 ENVIRONMENT
                     "DAVSIM=${PROJECT_BINARY_DIR}/bin/davsim;DAVSIM_CACHE=${PROJECT_BINARY_DIR}/tests/cache")

add_test(NAME manual COMMAND ${DAVSIM_PYTHON} -B -m pytest -q tests/docs/test_pages.py
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME tutorial COMMAND ${DAVSIM_PYTHON} -B -m pytest -q tests/docs/test_blocks.py
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_test(NAME notebooks COMMAND ${DAVSIM_PYTHON} -B -m pytest -q tests/python/run_notebooks.py
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(tutorial notebooks PROPERTIES LABELS course TIMEOUT 1800 ENVIRONMENT
                     "DAVSIM=${PROJECT_BINARY_DIR}/bin/davsim;DAVSIM_CACHE=${PROJECT_BINARY_DIR}/tests/cache")

# ./dev installs a Python that has PyTorch, when it is asked to.
if(DAVSIM_TORCH_PYTHON)
    add_test(NAME pytorch COMMAND ${DAVSIM_TORCH_PYTHON} -B -m pytest -q tests/python/test_torch.py
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(pytorch PROPERTIES LABELS long ENVIRONMENT
                         "DAVSIM=${PROJECT_BINARY_DIR}/bin/davsim;DAVSIM_CACHE=${PROJECT_BINARY_DIR}/tests/cache")
endif()

# The longest start first, so that no processor waits for one at the end.
set_tests_properties(cli sweep python notebooks driver simt validate PROPERTIES COST 100)
set_tests_properties(sweep python driver simt validate PROPERTIES LABELS long)

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(bench EXCLUDE_FROM_ALL ${bench_sources})
target_link_libraries(bench PRIVATE test_browser davsim_analysis hwy::hwy)
add_executable(bare_events EXCLUDE_FROM_ALL bench/fixtures/bare_events.cpp)
target_link_libraries(bare_events PRIVATE davsim_systemc)
set_target_properties(bench bare_events PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(bench davsim bare_events)
