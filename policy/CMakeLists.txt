pkg_check_modules(policy_libraries REQUIRED IMPORTED_TARGET libhs yaml-cpp)
postern_layer(policy)
target_link_libraries(policy PUBLIC mime PkgConfig::policy_libraries)
