// Check digits. Each takes letters in lower case and digits, with nothing between them, and of the
// length that its kind has.
#pragma once

#include <string_view>

namespace postern::policy {

bool passes_luhn(std::string_view digits);
bool passes_verhoeff(std::string_view digits);
bool is_iban(std::string_view text);
bool is_us_ssn(std::string_view digits);
bool is_uk_nino(std::string_view text);
bool is_nhs_number(std::string_view digits);
bool is_spanish_id(std::string_view text);
bool is_french_nir(std::string_view text);
bool is_cpf(std::string_view digits);

}  // namespace postern::policy
