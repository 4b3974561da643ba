pkg_check_modules(gateway_libraries REQUIRED IMPORTED_TARGET libcurl libseccomp prometheus-cpp-core spdlog sqlite3)
postern_layer(gateway)
target_link_libraries(gateway
  PUBLIC certs policy PkgConfig::gateway_libraries Boost::json OpenSSL::SSL)
# g++ 12 takes the allocator of Asio's coroutine frames for a mismatched pair.
target_compile_options(gateway PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-mismatched-new-delete>)

file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ../conf/*.yaml ../conf/providers/*.yaml ../conf/eval/*.yaml ../conf/presets/*.yaml
  admin/openapi.yaml admin/console/*.css admin/console/*.html admin/console/*.js admin/console/*.svg)
postern_embed(gateway ${embedded})

add_executable(postern-sandbox sandbox/sandbox_main.cpp)
target_link_libraries(postern-sandbox PRIVATE gateway)

add_executable(postern-pdf sandbox/pdf_main.cpp)
target_link_libraries(postern-pdf PRIVATE gateway pdf)

add_executable(postern cli/main.cpp)
target_link_libraries(postern PRIVATE gateway)
target_compile_definitions(postern PRIVATE POSTERN_VERSION="${PROJECT_VERSION}")
add_dependencies(postern postern-sandbox postern-pdf)
