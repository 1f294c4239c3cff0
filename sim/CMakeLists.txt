davsim_folder(base)
target_link_libraries(davsim_base PUBLIC fmt::fmt)
davsim_folder(isa USES base LIBRARIES PkgConfig::Zstd Boost::headers)
davsim_folder(config USES base LIBRARIES yaml-cpp::yaml-cpp)
davsim_folder(results USES base)
davsim_folder(link USES isa results)
davsim_folder(execute USES isa results link LIBRARIES Boost::context hwy::hwy ${CMAKE_DL_LIBS})
davsim_folder(api USES execute)
davsim_folder(compile USES config link LIBRARIES ${CMAKE_DL_LIBS})
davsim_folder(check USES isa results)
davsim_folder(timing USES isa config LIBRARIES davsim_systemc)
davsim_folder(analysis USES timing results)
davsim_folder(report USES results LIBRARIES nlohmann_json::nlohmann_json)
davsim_folder(driver USES compile link check analysis LIBRARIES spdlog::spdlog Threads::Threads)
davsim_folder(validate USES config report LIBRARIES yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json)
davsim_folder(lesson USES config report LIBRARIES yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json)
davsim_folder(cli USES driver report validate lesson LIBRARIES CLI11::CLI11 spdlog::spdlog)

target_compile_definitions(davsim_cli PRIVATE DAVSIM_VERSION="${PROJECT_VERSION}")

davsim_stage(hwconfigs ${PROJECT_SOURCE_DIR}/hwconfigs hwconfigs)
davsim_stage(silicon ${PROJECT_SOURCE_DIR}/kernels/silicon silicon)
davsim_stage(lessons ${PROJECT_SOURCE_DIR}/kernels/lessons lessons)
# A page takes every script in its folder, so the copy of one that is gone must go too.
file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/share/davsim/web)
davsim_stage(web ${PROJECT_SOURCE_DIR}/sim/report/web web)
configure_file(${DAVSIM_D3_DIR}/dist/d3.min.js ${PROJECT_BINARY_DIR}/share/davsim/d3/d3.min.js COPYONLY)
configure_file(${DAVSIM_D3_LICENCE} ${PROJECT_BINARY_DIR}/share/davsim/d3/LICENSE COPYONLY)

# What a user's program links to.
add_library(davsim_runtime SHARED execute/process/main.cpp $<TARGET_OBJECTS:davsim_api> $<TARGET_OBJECTS:davsim_execute>)
target_link_libraries(davsim_runtime PRIVATE davsim_link Boost::context hwy::hwy ${CMAKE_DL_LIBS})
target_link_options(davsim_runtime PRIVATE LINKER:-Bsymbolic-functions)

add_executable(davsim cli/main.cpp)
target_link_libraries(davsim PRIVATE davsim_cli)
add_dependencies(davsim davsim_runtime davsim_data)

# The command finds the rest from its own path, so these three folders keep their names on every system.
install(TARGETS davsim DESTINATION bin)
install(TARGETS davsim_runtime DESTINATION lib/davsim)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/davsim DESTINATION share)
