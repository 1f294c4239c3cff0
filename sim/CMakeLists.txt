davsim_folder(common/base)
target_link_libraries(davsim_base PUBLIC fmt::fmt PRIVATE PkgConfig::XxHash)
davsim_folder(common/isa USES base LIBRARIES PkgConfig::Zstd Boost::headers)
davsim_folder(common/config USES base LIBRARIES yaml-cpp::yaml-cpp)
davsim_folder(common/results USES base)
davsim_folder(common/protocol USES isa results LIBRARIES ${DAVSIM_LIBIBERTY})
davsim_folder(runtime/execute USES isa results protocol LIBRARIES Boost::context hwy::hwy ${CMAKE_DL_LIBS})
davsim_folder(runtime/api USES execute LIBRARIES nlohmann_json::nlohmann_json)
davsim_folder(runtime/harness USES api)
davsim_folder(tools/launch_file USES config protocol LIBRARIES yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json PkgConfig::Zip)
# At -O2 alone, g++ leaves the loops over whole tensors scalar.
target_compile_options(davsim_launch_file PRIVATE -ftree-vectorize -fno-trapping-math)
davsim_folder(compiler/compile USES config protocol LIBRARIES ${CMAKE_DL_LIBS} Threads::Threads)
target_compile_definitions(davsim_compile PRIVATE DAVSIM_DEVICE_COMPILER="${DAVSIM_DEVICE_COMPILER}")
davsim_folder(compiler/project USES compile)
davsim_folder(model/check USES isa results)
davsim_folder(model/timing USES isa config LIBRARIES davsim_systemc)
# g++ would load two neighbouring times as one vector just after storing them singly, which stalls the processor.
target_compile_options(davsim_timing PRIVATE -fno-tree-slp-vectorize)
davsim_folder(model/analysis USES timing results)
davsim_folder(tools/report USES results LIBRARIES nlohmann_json::nlohmann_json)
davsim_folder(tools/driver USES project launch_file protocol check analysis LIBRARIES spdlog::spdlog Threads::Threads PkgConfig::Dw)
davsim_folder(tools/validate USES driver report LIBRARIES Boost::headers nlohmann_json::nlohmann_json)
davsim_folder(tools/calibrate USES validate LIBRARIES PkgConfig::Minpack nlohmann_json::nlohmann_json)
davsim_folder(tools/lesson USES config report LIBRARIES yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json)
davsim_folder(tools/grade USES lesson driver LIBRARIES PkgConfig::Seccomp Threads::Threads Boost::headers)
davsim_folder(tools/sweep USES driver report LIBRARIES yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json)
davsim_folder(tools/search USES driver)
davsim_folder(tools/cli USES driver report search sweep validate calibrate lesson grade LIBRARIES CLI11::CLI11 spdlog::spdlog)

# These spend next to none of a run's time, and optimising them fully would take much of the build's. Not -O0:
# the linker would give their slow copies of inline functions to every folder.
if(NOT DAVSIM_SANITIZE)
    foreach(folder config report driver search sweep validate calibrate lesson grade cli)
        target_compile_options(davsim_${folder} PRIVATE -O1)
    endforeach()
endif()

target_compile_definitions(davsim_cli PRIVATE DAVSIM_VERSION="${PROJECT_VERSION}")

davsim_stage(hwconfigs ${PROJECT_SOURCE_DIR}/hwconfigs hwconfigs)
# The manual and the plans in hwconfigs/sweeps name these as the source tree does.
davsim_stage(kernels ${PROJECT_SOURCE_DIR}/kernels kernels)
davsim_stage(python ${PROJECT_SOURCE_DIR}/sim/tools/launch_file/python python)
# A page takes every script in its folder, so the copy of one that is gone must go too.
file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/share/davsim/web)
davsim_stage(web ${PROJECT_SOURCE_DIR}/sim/tools/report/web web)
configure_file(${DAVSIM_D3_DIR}/dist/d3.min.js ${PROJECT_BINARY_DIR}/share/davsim/d3/d3.min.js COPYONLY)
configure_file(${DAVSIM_D3_LICENCE} ${PROJECT_BINARY_DIR}/share/davsim/d3/LICENSE COPYONLY)

# What Clang loads to compile device code. It finds LLVM's symbols there, and so cannot be sanitized.
file(GLOB pass_sources CONFIGURE_DEPENDS compiler/pass/*.cpp)
add_library(davsim_pass MODULE ${pass_sources})
target_include_directories(davsim_pass PRIVATE ${PROJECT_SOURCE_DIR}/sim common/base/public)
target_include_directories(davsim_pass SYSTEM PRIVATE ${llvm_prefix}/include)
target_compile_options(davsim_pass PRIVATE -O1 -DNDEBUG -fno-exceptions -fno-sanitize=all)
target_link_options(davsim_pass PRIVATE -fno-sanitize=all)
set_target_properties(davsim_pass PROPERTIES UNITY_BUILD ON)

# What a user's program links to.
add_library(davsim_runtime SHARED runtime/execute/process/main.cpp $<TARGET_OBJECTS:davsim_harness> $<TARGET_OBJECTS:davsim_api>
            $<TARGET_OBJECTS:davsim_execute>)
target_link_libraries(davsim_runtime PRIVATE davsim_protocol Boost::context hwy::hwy ${CMAKE_DL_LIBS})
target_include_directories(davsim_runtime PRIVATE runtime/execute/public)
target_link_options(davsim_runtime PRIVATE LINKER:-Bsymbolic-functions)

# What takes the place of an answer's host code while it is graded.
add_executable(davsim_replay runtime/execute/replay/main.cpp)
target_include_directories(davsim_replay PRIVATE ${PROJECT_SOURCE_DIR}/sim common/base/public)
target_link_libraries(davsim_replay PRIVATE davsim_runtime)
set_target_properties(davsim_replay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
                      INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)

add_executable(davsim tools/cli/main.cpp)
target_link_libraries(davsim PRIVATE davsim_cli)
add_dependencies(davsim_runtime davsim_pass)
add_dependencies(davsim davsim_runtime davsim_replay davsim_data)
