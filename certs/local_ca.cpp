#include "certs/local_ca.hpp"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

namespace postern::certs {
namespace {

constexpr int kValidDays = 3650;
constexpr long kClockSkewSeconds = 86'400;

template <typename Object, auto Free>
using Owned = std::unique_ptr<Object, decltype([](Object* object) { Free(object); })>;
using Key = Owned<EVP_PKEY, EVP_PKEY_free>;
using Certificate = Owned<X509, X509_free>;

void require(bool done) {
  if (!done) throw std::runtime_error("OpenSSL could not make a certificate");
}

Key new_key() {
  Key key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"));
  require(key != nullptr);
  return key;
}

// With no `issuer`, it is its own.
Certificate issue(const std::string& name, EVP_PKEY* key, X509* issuer, EVP_PKEY* issuer_key,
                  const std::vector<std::pair<int, std::string>>& extensions) {
  Certificate certificate(X509_new());
  const Owned<BIGNUM, BN_free> serial(BN_new());
  require(certificate && serial);
  X509* made = certificate.get();
  if (issuer == nullptr) issuer = made;
  require(X509_set_version(made, X509_VERSION_3) == 1 &&
          BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1 &&
          BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(made)) != nullptr &&
          X509_gmtime_adj(X509_getm_notBefore(made), -kClockSkewSeconds) != nullptr &&
          X509_time_adj_ex(X509_getm_notAfter(made), kValidDays, 0, nullptr) != nullptr &&
          X509_set_pubkey(made, key) == 1 &&
          X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_UTF8,
                                     reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1,
                                     0) == 1 &&
          X509_set_issuer_name(made, X509_get_subject_name(issuer)) == 1);
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, made, nullptr, nullptr, 0);
  for (const auto& [id, value] : extensions) {
    const Owned<X509_EXTENSION, X509_EXTENSION_free> extension(
        X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()));
    require(extension && X509_add_ext(made, extension.get(), -1) == 1);
  }
  require(X509_sign(made, issuer_key, EVP_sha256()) > 0);
  return certificate;
}

template <typename Write>
std::string pem(const Write& write) {
  const Owned<BIO, BIO_free> memory(BIO_new(BIO_s_mem()));
  require(memory && write(memory.get()) == 1);
  char* bytes = nullptr;
  const long size = BIO_get_mem_data(memory.get(), &bytes);
  return {bytes, static_cast<std::size_t>(size)};
}

}  // namespace

LocalCertificates make_local_certificates(const std::string& hostname) {
  const Key authority_key = new_key();
  const Key key = new_key();
  const Certificate authority =
      issue("Postern local authority", authority_key.get(), nullptr, authority_key.get(),
            {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
             {NID_key_usage, "critical,keyCertSign"},
             {NID_subject_key_identifier, "hash"}});
  const Certificate certificate =
      issue("Postern gateway", key.get(), authority.get(), authority_key.get(),
            {{NID_basic_constraints, "critical,CA:FALSE"},
             {NID_key_usage, "critical,digitalSignature"},
             {NID_ext_key_usage, "serverAuth"},
             {NID_authority_key_identifier, "keyid"},
             {NID_subject_alt_name, "DNS:" + hostname + ",DNS:localhost,IP:127.0.0.1,IP:::1"}});
  return {pem([&](BIO* out) { return PEM_write_bio_X509(out, authority.get()); }),
          pem([&](BIO* out) { return PEM_write_bio_X509(out, certificate.get()); }),
          pem([&](BIO* out) {
            return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          })};
}

}  // namespace postern::certs
