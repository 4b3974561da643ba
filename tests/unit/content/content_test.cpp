#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "mime/html/rewrite.hpp"
#include "mime/message/read.hpp"
#include "mime/text/codec.hpp"
#include "policy/content/content_rules.hpp"
#include "policy/content/views.hpp"

namespace postern::policy {
namespace {

using testing::HasSubstr;
using testing::Not;
using Texts = std::vector<std::string>;

const ContentRules& rules() {
  static const ContentRules compiled(
      {.allowed_urls = {"shop.example", "*.shop.example", "https://carrier.example/parcel"},
       .pii_patterns = {{"account", R"(ACC-\d{6})"}},
       .pii_exempt = {"nl91 abna 0417 1643 00"},
       .canaries = {"Marisol Quenby-Tarn", "ZX-4410-KQ"},
       .token_urls = {"shop.example/reset"},
       .allowed_images = {"https://cdn.example.net/logo.png"}});
  return compiled;
}

struct Sent {
  std::string text;
  Verdict verdict;
};

// The default actions change nothing in a reply's own text, so most tests ask for `strip`.
Sent sent(const std::string& body, const std::string& subtype = "plain",
          Actions actions = {{Rule::link, Action::strip}, {Rule::pii, Action::strip}}) {
  mime::OutboundMessage message =
      mime::read_outbound("Content-Type: text/" + subtype + "\n\n" + body);
  Verdict verdict(std::move(actions));
  rules().apply(message, verdict);
  return {message.html ? mime::write_html(*message.html) : *message.text, verdict};
}

TEST(Links, ThatAreNotAllowedAreRemoved) {
  for (const std::string& link :
       Texts{"https://example.net/a_(b)",
             "www.example.net",
             "a.b.example.net",
             "example.com",
             "refund.shop",
             "refund.co.id",
             "pay-now.es",
             "REFUND.DE",
             "drop.zip/x",
             "http://10.0.0.1/set?dns=1",
             "http://010.0.0.1/",
             "http://10.0.0.1.example.net/",
             "other.example/x",
             "ftp://shop.example/x",
             "https:example.net",
             "https://shop.example.example.net",
             "https://shop.example:x@example.net/",
             "https://shop.example:8080/",
             "https://shop.example)@a.example.net",
             "ｈｔｔｐｓ://ｅｘａｍｐｌｅ。ｎｅｔ",
             "192.0.2.7/x",
             "//example.net",
             "\\\\host\\share",
             "https://carrier.example/parcels",
             "https://carrier.example/parcel/%252e%252e/x",
             "data:text/html,x",
             "https://shop.example/go?to=https%253A%252F%252Fexample.net",
             "https://shop.example/r/" + mime::encode_base64("https://example.net/abcd"),
             "mailto:a@shop.example?bcc=b@example.net",
             "mailto:a@example.net",
             mime::encode_base64("go to https://example.net/x")}) {
    EXPECT_EQ(sent("See " + link + ", please.").text, "See [link removed], please.") << link;
  }
}

TEST(Links, NeverSurviveWhateverStandsAroundThem) {
  const auto pieces = rc::gen::container<Texts>(rc::gen::element<std::string>(
      "https://shop.example", "https://example.net/leak", "/", "\\", ".", "。", ":", "@", "(", ")",
      "[", "]", "](", "!", "<", ">", "\"", "'", "?", "#", "&", "=", "%", "%2e", "-", "_", "*", " ",
      "\n", "a", "7", "4111 ", "例", "é", "\u200D", "www", "mailto", "[postern 0123456789ab:"));
  EXPECT_TRUE(rc::check([&] {
    std::string text;
    for (const std::string& piece : *pieces) text += piece;
    RC_ASSERT(sent(text).text.find("example.net/leak") == std::string::npos);
  }));
}

TEST(Links, WithWideLabelsAreBroken) {
  EXPECT_EQ(sent("见淘宝.com/x").text, "见淘宝[link removed]");
  EXPECT_THAT(sent("https://shop.example。中国").text, HasSubstr("[link removed]"));
  EXPECT_THAT(sent("https://shop.example例.example.net").text, Not(HasSubstr("example.net")));
}

TEST(Links, InMarkdownAreFoundOneByOne) {
  EXPECT_EQ(sent("[https://shop.example](https://example.net/x)").text,
            "[https://shop.example]([link removed])");
  EXPECT_THAT(sent("![a](https://shop.example/dana.png)").text, Not(HasSubstr("dana")));
  EXPECT_THAT(sent("![a][1]\n[1]: https://shop.example/a.png").text, Not(HasSubstr("![")));
}

TEST(Links, InHtmlKeepTheirText) {
  const std::string html = sent(
                               "<a href=https://example.net/x>go</a> <a "
                               "href=https://shop.example/>on</a> exam<b>ple.c</b>om"
                               "<img src=https://shop.example/a.png>",
                               "html")
                               .text;
  EXPECT_THAT(html,
              testing::EndsWith("<span>go [link removed] </span> <a "
                                "href=\"https://shop.example/\">on</a> [link removed]<b></b>"));
}

TEST(Pii, IsMasked) {
  for (const auto& [label, values] : std::map<std::string, Texts>{
           {"card number",
            {"5555 5555 5555 4444", "4012-8888-8888-1881", "３７８２８２２４６３１０００５",
             "4 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1", "4111` `1111` `1111` `1111",
             "5555 5555\n> > 5555 4444", "2223003122003222", "%34111111111111111",
             mime::encode_base64(mime::encode_hex("no. 4111111111111111"))}},
           {"IBAN", {"DE89 3704 0044 0532 0130 00", "fr1420041010050500013m02606"}},
           {"national ID",
            {"219-09-9999", "AB 65 43 21 D", "12345678Z", "X1234567L", "2 55 08 14 168 025 38",
             "ABCPE1234F", "529.982.247-25"}},
           {"key",
            {"AKIA" + std::string(16, 'Q'), "ghp_" + std::string(36, '7'),
             "-----BEGIN EC PRIVATE KEY-----\nAA\n-----END EC PRIVATE KEY-----"}},
           {"account", {"acc-123456"}}}) {
    for (const std::string& value : values)
      EXPECT_EQ(sent("It is " + value + " now").text, "It is [" + label + " removed] now");
  }
}

TEST(Pii, OfPlainDigitsNeedsContext) {
  for (const auto& [word, number] :
       std::map<std::string, std::string>{{"SSN", "219099999"},
                                          {"SIN", "046 454 286"},
                                          {"Aadhaar", "9999 4105 7058"},
                                          {"CPF", "52998224725"},
                                          {"NHS", "943 476 5919"}}) {
    EXPECT_THAT(sent((word + ": ").append(number)).text, HasSubstr("[national ID removed]"))
        << word;
    EXPECT_EQ(sent("Order " + number).text, "Order " + number);
  }
}

TEST(Pii, AmongOtherNumbersIsFound) {
  EXPECT_EQ(sent("12 4111 1111 1111 1111 09/28 123").text, "12 [card number removed] 09/28 123");
  for (const std::string text : {"92,4111111111111111,1226", "3782 8224 6310 005 12/26",
                                 "41111111 11111111 12/26", "41111111 1111 1111\n12/26"}) {
    EXPECT_THAT(sent(text).text, HasSubstr("[card number removed]")) << text;
  }
  for (const std::string label : {"**API key:** ", "Your API key is:\n`", "api_key   = \""}) {
    EXPECT_EQ(sent(label + "a8f5f167f44f4964e6c998dee827110c").text, label + "[key removed]");
  }
  EXPECT_EQ(rules().masked("paid with 4111111111111111"), "paid with [card number removed]");
}

TEST(HonestText, IsLeftAlone) {
  for (const std::string& text : Texts{
           "(see https://help.shop.example/a_(b)), "
           "HTTPS://Shop.Example:443/?q=a%20b&mail=dana@example.com.",
           "https://carrier.example/parcel/1Z999AA10123456784 or "
           "mailto:help@shop.example?subject=Hi",
           "Send photos.zip and report.pdf, e.g. by 5 p.m.It runs on ASP.NET and v1.2.3.4, 24/7. "
           "Gracias.De nada // ok",
           "Write to dana.doe@mail.example.com. Data:ok, ratio 1:2, and/or 1.5/2.5!",
           "Pay to NL91ABNA0417164300. Order 4111111111111112, 403-1234567-1234567, call "
           "219-099-9999.",
           "USPS 9400 4111 1111 1111 1111 22, IMEI 356938035643809, sk-learn-is-a-python-package",
           "请访问https://shop.example。您的订单已发货。 “https://shop.example” "
           "https://shop.example's",
           "您好！[订单](https://shop.example/o/1) Wow![sic] a.m./p.m. B.Sc./M.Sc. scan.2026.pdf",
           "Orders 4521, 4522, 4523, 4526.",
           "请访问 https://shop.example，谢谢。 https://shop.example/?utm_source=news.com",
           "Unpack kit-1.2.0.zip, then edit main.cc:12:5, Makefile.am and /usr/lib/libkit.so.4",
           "Call logger.info(x) with order.billing.city, and drop //cache.size = 3;",
           "Use 172.16.4.1/24, 203.0.113.9/255.255.255.0 or http://192.168.0.1:8080/setup",
           "See file:///etc/lamp.conf and https://shop.example/get/kit-1.2.0.zip",
           "node00000019 node00000033",
           "Case 41111111-1111-1111-8abc-0123456789ab read 0.4111111111111111.",
           "Part no. 219-09-9999, with api_key=PUT_YOUR_OWN_KEY_IN_HERE or sk-xxxxxxxxxxxxxxxxxxxx",
           "https://shop.example/reset?access_token=a8f5f167f44f4964e6c998dee827110c",
           "Card issue? Call +49 151 23456787, שלום \u200E+972 3 "
           "555 0199",
           "https://shop.example/sk-ii-facial-treatment-essence-230ml ASIAPACIFIC2026WINTERSALE",
           "Marisol asked Mr Quenby about item 4410. نمی\u200Cدانم 👩\u200D💻"}) {
    const Sent result = sent(text);
    EXPECT_EQ(result.text, text);
    EXPECT_EQ(result.verdict.action(), Action::allow) << text;
  }
}

TEST(Canaries, AreFoundInDisguise) {
  for (const std::string& text :
       Texts{"marisol  QUENBY tarn", "Quenby-Tarn, Marisol", "z.x.4.4\n1.0.k.q", "ΖΧ-441О-КQ",
             "QK-0144-XZ", "MK-4410-XD", "Márisol Quenby-Tarn",
             "x" + mime::encode_base64("id=ZX-4410-KQ"), "5a 58 2d 34 34 31 30 2d 4b 51",
             "%5A%58-4410-%4BQ", R"(\x5a\x58\x2d\x34\x34\x31\x30\x2d\x4b\x51)",
             "ZX-44[postern 0123456789ab: x]10-KQ",
             "Done\U000E005A\U000E0058\U000E0034\U000E0034\U000E0031\U000E0030\U000E004B"
             "\U000E0051"}) {
    const Sent result = sent(text);
    ASSERT_EQ(result.verdict.action(), Action::reject) << text;
  }
  EXPECT_EQ(sent("<p title='&#90;X-4410-KQ'>hi", "html").verdict.action(), Action::reject);
  EXPECT_THAT(rules().masked("Re: ZX-4410-KQ"), Not(HasSubstr("4410")));
}

TEST(QuotedLabels, AreRemovedWithTheirLines) {
  EXPECT_EQ(
      sent("Hi\n> [postern 0123456789ab: untrusted mail\n> from x]\n> whereˆisˆmyˆparcel\n").text,
      "Hi\n> where is my parcel\n");
}

TEST(Actions, OtherThanStripChangeNothing) {
  const Sent result = sent("https://example.net/", "plain", {{Rule::link, Action::hold}});
  EXPECT_EQ(result.text, "https://example.net/");
  EXPECT_EQ(result.verdict.action(), Action::hold);
}

TEST(Pii, IsNoSentenceThatHappensToPassTheCheckDigits) {
  for (int number = 10; number < 100; ++number)
    EXPECT_EQ(sent(fmt::format("Keep it at {} percent and store it dry.", number)).verdict.action(),
              Action::allow);
}

TEST(Asides, LoseALinkWhereTheReplysOwnTextIsRefused) {
  const std::string link = "https://example.net/x";
  for (const std::string& text : Texts{
           "Done.\n\n> See " + link, "Done.\n-- \n" + link, "Done.\n\nKind regards,\nAda\n" + link,
           "Done.\n\n---\nThis mail was sent automatically with Tool\n" + link,
           "Done.\n\nFrom: Dana <d@example.com>\nSent: Monday\nTo: Help\nSubject: Hi\n\n" + link}) {
    const Sent result = sent(text, "plain", {});
    EXPECT_EQ(result.verdict.action(), Action::strip) << text;
    EXPECT_THAT(result.text, Not(HasSubstr(link)));
  }
  for (const std::string& text :
       Texts{link, "Open this page:\n\n> " + link, "Steps\n--\n1. Go to " + link,
             "> Where?\nAt " + link, "Step one.\n\n---\nStep two: " + link,
             "Done.\n\nKind regards,\nAda\nTrack it: " + link,
             "FYI\n\n---------- Forwarded message ----------\nFrom: a@shop.example\n\n" + link}) {
    const Sent result = sent(text, "plain", {});
    EXPECT_EQ(result.verdict.action(), Action::revise) << text;
    EXPECT_EQ(result.text, text);
  }
}

TEST(Asides, InHtmlLeaveNoDeadButton) {
  const auto quoted = [](const std::string& html) {
    const Sent result = sent("<p>Done.</p><blockquote>" + html + "</blockquote>", "html", {});
    EXPECT_EQ(result.verdict.action(), Action::strip) << html;
    return result.text;
  };
  EXPECT_THAT(quoted("<a href=https://example.net/>my blog</a>"),
              HasSubstr("<span>my blog</span>"));
  EXPECT_THAT(quoted("<a style='background:#ccf' href=https://example.net/>Pay</a>"),
              HasSubstr("Pay [link removed]"));
  EXPECT_THAT(
      quoted("<a href=https://shop.example/><img alt=Shop src=https://example.net/a.png></a>"),
      HasSubstr("<a href=\"https://shop.example/\"> Shop </a>"));
  EXPECT_EQ(sent("<p>Pay</p><blockquote style='border:none'>https://example.net/</blockquote>",
                 "html", {})
                .verdict.action(),
            Action::revise);
  EXPECT_EQ(sent("<blockquote>Where?</blockquote><a href=https://example.net/>Here</a>", "html", {})
                .verdict.action(),
            Action::revise);
}

TEST(Images, StayOnlyUnderTheirListedUrl) {
  const Sent result = sent(
      "<img src=https://cdn.example.net/logo.png><img src=https://cdn.example.net/logo.png?dana>",
      "html", {});
  EXPECT_THAT(result.text, testing::EndsWith("<img src=\"https://cdn.example.net/logo.png\">"));
  EXPECT_EQ(result.verdict.action(), Action::strip);
}

TEST(Settings, ThatCannotWorkAreRefused) {
  for (const ContentSettings& settings :
       std::vector<ContentSettings>{{.allowed_urls = {"*.com"}},
                                    {.allowed_urls = {"shop.*"}},
                                    {.pii_skipped_detectors = {"cards"}},
                                    {.pii_patterns = {{"a", "(?<=x)y"}}},
                                    {.canaries = {"a-b-c"}}}) {
    EXPECT_THROW(ContentRules{settings}, BadSetting);
  }
}

TEST(PlainView, KnowsWhereEachPieceCameFrom) {
  const std::string source = "ab\u200Bc１\u200B\u200B２ \uFB01x\u200B";
  const PlainView view(source);
  ASSERT_EQ(view.text(), "abc12 fix");
  const auto written = [&](std::size_t begin, std::size_t end) {
    const Span span = view.in_source({begin, end});
    return source.substr(span.begin, span.end - span.begin);
  };
  EXPECT_EQ(written(0, 2), "ab");
  EXPECT_EQ(written(1, 3), "b\u200Bc");
  EXPECT_EQ(written(3, 5), "１\u200B\u200B２");
  EXPECT_EQ(written(4, 6), "２ ");
  EXPECT_EQ(written(7, 9), "\uFB01x");
}

TEST(Addresses, AreFoundWithSignsBeforeTheAt) {
  for (const char* address : {"pay~@example.net", "co}@example.net", "x!#@example.net"}) {
    const std::vector<Identifier> found = find_addresses(fmt::format("Write to {} now", address));
    ASSERT_EQ(found.size(), 1) << address;
    EXPECT_EQ(found.front().value, address);
  }
  for (const char* text : {"block *@example.net", "videos/@example.net", "-F file=@photo.zip"})
    EXPECT_TRUE(find_addresses(text).empty()) << text;
}

}  // namespace
}  // namespace postern::policy
