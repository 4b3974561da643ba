#include "policy/content/checksums.hpp"

#include <array>
#include <string>

#include "mime/text/strings.hpp"

namespace postern::policy {
namespace {

// Letters count from 10, as in ISO 13616.
int remainder_of(std::string_view text, int divisor) {
  int remainder = 0;
  for (const char c : text) {
    remainder =
        (mime::is_digit(c) ? remainder * 10 + (c - '0') : remainder * 100 + (c - 'a' + 10)) %
        divisor;
  }
  return remainder;
}

// Weights fall to 2 at the last digit.
int check_digit_mod_11(std::string_view digits) {
  int sum = 0;
  int weight = static_cast<int>(digits.size()) + 1;
  for (const char c : digits) sum += (c - '0') * weight--;
  return (11 - sum % 11) % 11;
}

// In the dihedral group of order 10.
int dihedral_product(int a, int b) {
  const int turn = (a < 5 ? a + b : a - b + 10) % 5;
  return (a < 5) == (b < 5) ? turn : turn + 5;
}

}  // namespace

bool passes_luhn(std::string_view digits) {
  int sum = 0;
  bool doubled = digits.size() % 2 == 0;
  for (const char c : digits) {
    const int value = (c - '0') * (doubled ? 2 : 1);
    sum += value / 10 + value % 10;
    doubled = !doubled;
  }
  return sum % 10 == 0;
}

bool passes_verhoeff(std::string_view digits) {
  constexpr std::array kPermutation{1, 5, 7, 6, 2, 8, 3, 0, 9, 4};
  int check = 0;
  for (std::size_t place = 0; place < digits.size(); ++place) {
    int digit = digits[digits.size() - 1 - place] - '0';
    for (std::size_t i = 0; i < place % 8; ++i) digit = kPermutation.at(digit);
    check = dihedral_product(check, digit);
  }
  return check == 0;
}

bool is_iban(std::string_view text) {
  // ISO 13616-1 6.3: check digits run from 02 to 98. Others are in names such as "node00000018".
  return !mime::is_one_of(text.substr(2, 2), "00 01 99") &&
         remainder_of(std::string(text.substr(4)) += text.substr(0, 4), 97) == 1;
}

bool is_us_ssn(std::string_view digits) {
  return !mime::is_one_of(digits.substr(0, 3), "000 666") && digits.substr(3, 2) != "00" &&
         digits.substr(5) != "0000";
}

bool is_uk_nino(std::string_view text) {
  return !mime::is_one_of(text.substr(0, 2), "bg gb kn nk nt tn zz");
}

bool is_nhs_number(std::string_view digits) {
  return check_digit_mod_11(digits.substr(0, 9)) == digits[9] - '0';
}

bool is_spanish_id(std::string_view text) {
  std::string digits(text.substr(0, 8));
  if (digits[0] >= 'x') digits[0] = static_cast<char>('0' + digits[0] - 'x');  // a foreigner's NIE
  return std::string_view("trwagmyfpdxbnjzsqvhlcke")[remainder_of(digits, 23)] == text[8];
}

bool is_french_nir(std::string_view text) {
  std::string digits(text.substr(0, 13));
  if (!mime::is_digit(digits[6])) digits.replace(5, 2, digits[6] == 'a' ? "19" : "18");  // Corsica
  return 97 - remainder_of(digits, 97) == mime::number_or(text.substr(13), 0);
}

bool is_cpf(std::string_view digits) {
  const auto fits = [&](std::size_t at) {
    return check_digit_mod_11(digits.substr(0, at)) % 10 == digits[at] - '0';
  };
  return fits(9) && fits(10) && digits.find_first_not_of(digits[0]) != std::string_view::npos;
}

}  // namespace postern::policy
