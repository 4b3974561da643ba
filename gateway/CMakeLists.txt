pkg_check_modules(gateway_libraries REQUIRED IMPORTED_TARGET libseccomp spdlog sqlite3)
postern_layer(gateway)
target_link_libraries(gateway
  PUBLIC certs policy PkgConfig::gateway_libraries Boost::json OpenSSL::SSL)

# `postern init` writes the commented files of conf/.
set(conf ${PROJECT_SOURCE_DIR}/conf)
set_property(DIRECTORY APPEND
  PROPERTY CMAKE_CONFIGURE_DEPENDS ${conf}/postern.yaml ${conf}/policy.yaml)
file(READ ${conf}/postern.yaml config_template)
file(READ ${conf}/policy.yaml policy_template)
configure_file(cli/templates.hpp.in ${PROJECT_BINARY_DIR}/generated/templates.hpp @ONLY)
target_include_directories(gateway PRIVATE ${PROJECT_BINARY_DIR}/generated)

add_executable(postern-sandbox sandbox/sandbox_main.cpp)
target_link_libraries(postern-sandbox PRIVATE gateway)

add_executable(postern-pdf sandbox/pdf_main.cpp)
target_link_libraries(postern-pdf PRIVATE gateway pdf)

add_executable(postern cli/main.cpp)
target_link_libraries(postern PRIVATE gateway)
target_compile_definitions(postern PRIVATE POSTERN_VERSION="${PROJECT_VERSION}")
add_dependencies(postern postern-sandbox postern-pdf)
