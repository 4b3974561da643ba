pkg_check_modules(gateway_libraries REQUIRED IMPORTED_TARGET
  libcurl libpq prometheus-cpp-core spdlog sqlite3)
pkg_check_modules(seccomp REQUIRED IMPORTED_TARGET GLOBAL libseccomp)
postern_layer(gateway sandbox/child)
target_link_libraries(gateway
  PUBLIC certs policy PkgConfig::gateway_libraries PkgConfig::seccomp Boost::json OpenSSL::SSL)
# g++ 12 takes the allocator of Asio's coroutine frames for a mismatched pair.
target_compile_options(gateway PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-mismatched-new-delete>)

file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ../conf/*.yaml ../conf/providers/*.yaml ../conf/eval/*.yaml ../conf/presets/*.yaml
  admin/openapi.yaml admin/console/*.css admin/console/*.html admin/console/*.js admin/console/*.svg)
postern_embed(gateway ${embedded})

add_library(confined OBJECT sandbox/child/arena.cpp sandbox/child/huge_pages.cpp
  sandbox/child/zygote.cpp sandbox/channel.cpp sandbox/confine.cpp sandbox/wire.cpp)
target_include_directories(confined PUBLIC
  ${PROJECT_BINARY_DIR}/include/gateway ${PROJECT_BINARY_DIR}/include/mime)
# How to link a program that moves its code to huge pages.
set_property(TARGET confined PROPERTY HUGE_PAGES -Wl,-z,separate-code,-z,max-page-size=0x200000)

pkg_check_modules(for_messages REQUIRED icu-i18n libcrypto libpsl libidn2 libseccomp)
add_executable(postern-sandbox sandbox/child/messages_main.cpp sandbox/child/static_fmt.cpp)
target_link_libraries(postern-sandbox PRIVATE
  confined $<TARGET_FILE:mime> ${for_messages_STATIC_LIBRARIES} unistring)
target_link_options(postern-sandbox PRIVATE
  -static-pie -Wl,--gc-sections $<TARGET_PROPERTY:confined,HUGE_PAGES>)
add_dependencies(postern-sandbox mime)

add_executable(postern-documents sandbox/child/documents_main.cpp)
target_link_libraries(postern-documents PRIVATE confined mime PkgConfig::seccomp)

add_executable(postern-pdf sandbox/child/pdf_main.cpp)
target_link_libraries(postern-pdf PRIVATE confined pdf PkgConfig::seccomp)

add_executable(postern cli/main.cpp)
target_link_libraries(postern PRIVATE gateway)
target_compile_definitions(postern PRIVATE POSTERN_VERSION="${PROJECT_VERSION}")
# No sanitizer can work in the helpers, under their seccomp filter and memory limit.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_dependencies(postern postern-sandbox postern-documents postern-pdf)
endif()
