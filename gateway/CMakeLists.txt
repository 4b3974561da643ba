pkg_check_modules(gateway_libraries REQUIRED IMPORTED_TARGET
  libcurl libpq prometheus-cpp-core spdlog sqlite3)
pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET libseccomp)
postern_layer(gateway sandbox/child)
target_link_libraries(gateway
  PUBLIC certs policy PkgConfig::gateway_libraries PkgConfig::seccomp Boost::json OpenSSL::SSL)
# g++ 12 takes the allocator of Asio's coroutine frames for a mismatched pair.
target_compile_options(gateway PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-mismatched-new-delete>)

file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ../conf/*.yaml ../conf/providers/*.yaml ../conf/eval/*.yaml ../conf/presets/*.yaml
  admin/openapi.yaml admin/console/*.css admin/console/*.html admin/console/*.js admin/console/*.svg)
postern_embed(gateway ${embedded})

# The helpers link no more than they need, since each library makes every fork slower.
add_library(confined OBJECT sandbox/child/arena.cpp sandbox/child/zygote.cpp
  sandbox/channel.cpp sandbox/confine.cpp sandbox/wire.cpp)
target_include_directories(confined PUBLIC ${PROJECT_BINARY_DIR}/include/gateway)
target_link_libraries(confined PUBLIC mime PkgConfig::seccomp Boost::json)

add_executable(postern-sandbox sandbox/child/sandbox_main.cpp)
target_link_libraries(postern-sandbox PRIVATE confined)

add_executable(postern-pdf sandbox/child/pdf_main.cpp)
target_link_libraries(postern-pdf PRIVATE confined pdf)

add_executable(postern cli/main.cpp)
target_link_libraries(postern PRIVATE gateway)
target_compile_definitions(postern PRIVATE POSTERN_VERSION="${PROJECT_VERSION}")
add_dependencies(postern postern-sandbox postern-pdf)
