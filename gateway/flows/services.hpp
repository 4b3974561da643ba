// The two flows as SMTP services.
#pragma once

#include "gateway/flows/gateway.hpp"
#include "gateway/smtp/service.hpp"

namespace postern {

class InboundService final : public smtp::Service {
 public:
  explicit InboundService(const Gateway& gateway) : gateway_(gateway) {}

  bool requires_login() const override { return false; }
  bool accepts_login(std::string_view /*user*/, std::string_view /*password*/) const override {
    return false;
  }
  std::optional<smtp::Reply> refuse_recipient(std::string_view recipient) const override;
  smtp::Reply submit(smtp::Submission submission) override;

 private:
  const Gateway& gateway_;
};

class OutboundService final : public smtp::Service {
 public:
  explicit OutboundService(const Gateway& gateway) : gateway_(gateway) {}

  bool requires_login() const override { return true; }
  bool accepts_login(std::string_view user, std::string_view password) const override;

  // Clients ignore one refused recipient, so the whole reply is refused after DATA instead.
  std::optional<smtp::Reply> refuse_recipient(std::string_view /*recipient*/) const override {
    return std::nullopt;
  }
  smtp::Reply submit(smtp::Submission submission) override;

 private:
  const Gateway& gateway_;
};

}  // namespace postern
