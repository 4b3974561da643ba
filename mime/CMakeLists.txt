pkg_check_modules(mime_libraries REQUIRED IMPORTED_TARGET fmt gumbo icu-i18n icu-uc libpsl)
postern_layer(mime documents/pdf)
target_link_libraries(mime PUBLIC PkgConfig::mime_libraries Boost::headers OpenSSL::Crypto)

include(message/libraries.cmake OPTIONAL)
include(documents/libraries.cmake OPTIONAL)
