#pragma once

#include <array>
#include <string_view>

// These are the values of a record's `event` field. docs/audit.md says what each record holds.
namespace box::audit::event {

inline constexpr std::string_view kStart = "start";
inline constexpr std::string_view kLaunch = "launch";
inline constexpr std::string_view kClient = "client";
inline constexpr std::string_view kCall = "call";
inline constexpr std::string_view kResult = "result";
inline constexpr std::string_view kChanges = "changes";
inline constexpr std::string_view kLateReply = "late_reply";
inline constexpr std::string_view kDenied = "denied";
inline constexpr std::string_view kApproval = "approval";
inline constexpr std::string_view kEgress = "egress";
inline constexpr std::string_view kEgressEnd = "egress_end";
inline constexpr std::string_view kHttp = "http";
inline constexpr std::string_view kIngress = "ingress";
inline constexpr std::string_view kGrant = "grant";
inline constexpr std::string_view kTools = "tools";
inline constexpr std::string_view kWorkspace = "workspace";
inline constexpr std::string_view kExit = "exit";
inline constexpr std::string_view kRestart = "restart";
inline constexpr std::string_view kOutdated = "outdated";
inline constexpr std::string_view kFlood = "flood";
inline constexpr std::string_view kStop = "stop";

inline constexpr std::array kAll{kStart,     kLaunch, kClient,   kCall,      kResult,    kChanges,
                                 kLateReply, kDenied, kApproval, kEgress,    kEgressEnd, kHttp,
                                 kIngress,   kGrant,  kTools,    kWorkspace, kExit,      kRestart,
                                 kOutdated,  kFlood,  kStop};

}  // namespace box::audit::event
