// The main loop of a helper program. It holds no secrets, and never sees content itself: for each
// socket that the gateway passes to its standard input it forks a confined process, and
// kills that when the gateway says so. Its processes die with it.
#pragma once

#include <chrono>
#include <functional>

#include "gateway/sandbox/channel.hpp"

namespace postern::sandbox {

// Reading it before the first fork builds the libraries' tables once, not in every process.
inline constexpr std::string_view kSampleMessage =
    "From: =?iso-8859-1?q?Zo=EB?= <zoe@example.com>\r\n"
    "Date: Tue, 1 Dec 2026 09:00:00 +0000\r\n"
    "Content-Type: text/html; charset=windows-1252\r\n"
    "\r\n"
    "<style>@media (min-width: 1px) { p.a { color: navy; font-size: small } }</style>"
    "<p class=a style='overflow: visible; vertical-align: top; text-align: left; display: block; "
    "background: #fff padding-box; mso-hide: all; cursor: auto'>Gr\xFC\xDF dich&zwnj; <a "
    "href=\"https://b\xFC"
    "cher.example/\">www.example.com</a><blockquote>Hello</blockquote>\r\n";

struct Service {
  std::chrono::seconds cpu_time;
  std::function<void()> prepare;         // loads what a confined process could not
  std::function<Frames(Frames)> answer;  // may throw mime::Unreadable
  std::size_t heap_megabytes = 4;        // which malloc() cannot have
};

// Returns the program's exit status, once the gateway is gone.
int run_zygote(const Service& service);

}  // namespace postern::sandbox
