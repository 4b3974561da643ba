pkg_check_modules(gateway_libraries REQUIRED IMPORTED_TARGET libseccomp spdlog sqlite3)
postern_layer(gateway)
target_link_libraries(gateway PUBLIC policy PkgConfig::gateway_libraries Boost::json OpenSSL::SSL)
