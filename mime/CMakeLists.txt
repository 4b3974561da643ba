pkg_check_modules(mime_libraries REQUIRED IMPORTED_TARGET
  fmt gumbo icu-i18n icu-uc libical libpsl libzip pugixml zlib)
postern_layer(mime documents/pdf)
target_link_libraries(mime PUBLIC PkgConfig::mime_libraries Boost::headers OpenSSL::Crypto)

# Apart from the rest, so that only postern-pdf links poppler.
pkg_check_modules(poppler REQUIRED IMPORTED_TARGET poppler)
file(GLOB pdf_sources CONFIGURE_DEPENDS documents/pdf/*.cpp)
add_library(pdf STATIC ${pdf_sources})
target_link_libraries(pdf PUBLIC mime PRIVATE PkgConfig::poppler)
