postern_layer(certs)
target_link_libraries(certs PUBLIC OpenSSL::Crypto)
