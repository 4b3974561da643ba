#pragma once

#include <string>

namespace postern::certs {

// All in PEM.
struct LocalCertificates {
  std::string authority;
  std::string certificate;
  std::string key;  // of the certificate
};

// A new authority, and from it a certificate for `hostname`, localhost and the loopback addresses.
// The authority's key is thrown away, so trusting it means trusting this one certificate.
LocalCertificates make_local_certificates(const std::string& hostname);

}  // namespace postern::certs
