#include "runtime/simulated/platform.hpp"

#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "runtime/arithmetic.hpp"
#include "runtime/gpu.hpp"
#include "runtime/plain_text.hpp"

namespace tessera::runtime {
namespace {

nlohmann::json with_lower_case_keys(nlohmann::json given) {
  auto object = nlohmann::json::object();
  for (const auto& [key, value] : given.items()) object[lower_case(key)] = std::move(value);
  return object;
}

}  // namespace

Platform Platform::read(const std::string& path) try {
  std::ifstream file(path);
  if (!file) throw std::runtime_error(std::strerror(errno));
  nlohmann::json unread = with_lower_case_keys(nlohmann::json::parse(file));
  const auto take = [&](const char* key) {
    nlohmann::json value = std::move(unread[key]);
    unread.erase(key);
    return value;
  };
  const auto name = [&](const char* key) -> std::string {
    const nlohmann::json value = take(key);
    if (!value.is_string()) throw std::runtime_error(std::string(key) + " must be a name");
    return value;
  };
  const auto number = [&](const char* key, double least, double most) {
    const nlohmann::json given = take(key);
    const double value = given.is_number() ? given.get<double>() : NAN;
    if (!(value >= least && value <= most))
      throw std::runtime_error(std::string(key) + " must be a number from " +
                               nlohmann::json(least).dump() + " to " + nlohmann::json(most).dump());
    return value;
  };
  const auto count = [&](const char* key, double most) {
    const double value = number(key, 1, most);
    if (value != std::round(value)) throw std::runtime_error(std::string(key) + " must be whole");
    return std::llround(value);
  };
  const auto rate = [&](const char* key) { return 1e9 * number(key, 0.1, 1e6); };
  Platform platform{
      .cpu = name("cpu"),
      .cores = count("cores", 256),
      .gpu = name("gpu"),
      .gpus = count("gpus", most_gpus),
      .gpu_memory = std::llround(number("gpu_memory_gib", 1, 4096) * GiB),
      .gpu_double_flops = unread.contains("gpu_double_gflops") ? rate("gpu_double_gflops") : 0,
      .host_link = rate("host_link_gb_s"),
      .bus = rate("bus_gb_s"),
      .peer_link = rate("peer_link_gb_s")};
  // A misspelt optional key would otherwise simulate another machine.
  if (!unread.empty()) throw std::runtime_error("the key " + unread.begin().key() + " is unknown");
  return platform;
} catch (const std::exception& error) {
  throw std::invalid_argument("platform " + path + ": " + error.what());
}

}  // namespace tessera::runtime
