# Each layer may include only those that it links.
foreach(library IN ITEMS libcares libcurl libpq libseccomp prometheus-cpp-core spdlog sqlite3)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET GLOBAL ${library})
endforeach()

postern_layer(base FOLDER base)
target_link_libraries(base PUBLIC mime Boost::json PRIVATE PkgConfig::spdlog)
# g++ 12 takes the allocator of Asio's coroutine frames for a mismatched pair.
target_compile_options(base PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-mismatched-new-delete>)

postern_layer(protocol FOLDER protocol)
target_link_libraries(protocol PUBLIC base OpenSSL::SSL
  PRIVATE PkgConfig::libcares PkgConfig::libcurl resolv)

postern_layer(store FOLDER store)
target_link_libraries(store PUBLIC protocol policy PRIVATE PkgConfig::libpq PkgConfig::sqlite3)

postern_layer(sandbox FOLDER sandbox EXCEPT child)
target_link_libraries(sandbox PUBLIC base policy PRIVATE PkgConfig::libseccomp)

postern_layer(config FOLDER config)
target_link_libraries(config PUBLIC protocol policy)

postern_layer(pipeline FOLDER pipeline)
target_link_libraries(pipeline PUBLIC config sandbox store PRIVATE PkgConfig::prometheus-cpp-core)

postern_layer(service FOLDER service EXCEPT run/child)
target_link_libraries(service PUBLIC pipeline)

postern_layer(cli FOLDER cli)
target_link_libraries(cli PUBLIC certs service)

file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ../conf/*.yaml ../conf/providers/*.yaml ../conf/eval/*.yaml ../conf/presets/*.yaml
  service/admin/openapi.yaml service/admin/console/*.css service/admin/console/*.html
  service/admin/console/*.js service/admin/console/*.svg)
postern_embed(base ${embedded})

add_library(confined OBJECT sandbox/child/heap.cpp
  sandbox/child/zygote.cpp sandbox/channel.cpp sandbox/confine.cpp sandbox/wire.cpp)
target_include_directories(confined PUBLIC
  ${PROJECT_BINARY_DIR}/include/base ${PROJECT_BINARY_DIR}/include/sandbox
  ${PROJECT_BINARY_DIR}/include/mime)

pkg_check_modules(for_messages REQUIRED gumbo icu-i18n libcrypto libpsl libidn2 libseccomp)
list(APPEND for_messages_STATIC_LIBRARIES mimetic unistring)
# For the package's copyright file.
string(JOIN "\n" static_libraries ${for_messages_STATIC_LIBRARIES} "")
file(WRITE ${PROJECT_BINARY_DIR}/static-libraries.txt "${static_libraries}")
add_executable(postern-sandbox sandbox/child/messages_main.cpp sandbox/child/static_fmt.cpp)
target_link_libraries(postern-sandbox PRIVATE
  confined $<TARGET_FILE:mime> ${for_messages_STATIC_LIBRARIES})
# Its code starts on a huge page.
target_link_options(postern-sandbox PRIVATE
  -static-pie -Wl,--gc-sections,-z,separate-code,-z,max-page-size=0x200000)
add_dependencies(postern-sandbox mime)

add_executable(postern-documents sandbox/child/documents_main.cpp)
target_link_libraries(postern-documents PRIVATE confined mime PkgConfig::libseccomp)

add_executable(postern-pdf sandbox/child/pdf_main.cpp sandbox/child/held_files.cpp)
target_link_libraries(postern-pdf PRIVATE confined pdf PkgConfig::libseccomp)

add_executable(postern-pictures sandbox/child/pictures_main.cpp)
target_link_libraries(postern-pictures PRIVATE confined pictures PkgConfig::libseccomp)
target_link_options(postern-pictures PRIVATE -Wl,--export-dynamic-symbol=de265_start_worker_threads)

add_executable(postern-launch service/run/child/launch_main.cpp service/run/child/network.cpp)
target_include_directories(postern-launch PRIVATE ${PROJECT_BINARY_DIR}/include/service)
target_link_libraries(postern-launch PRIVATE base PkgConfig::libseccomp)

add_executable(postern cli/main.cpp)
target_link_libraries(postern PRIVATE cli)
target_compile_definitions(postern PRIVATE POSTERN_VERSION="${PROJECT_VERSION}")
# No sanitizer can work in the helpers, under their seccomp filter and memory limit.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  add_dependencies(postern postern-launch postern-sandbox postern-documents postern-pdf
    postern-pictures)
endif()
