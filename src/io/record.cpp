#include "io/record.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

namespace halogrid {
namespace {

using Json = nlohmann::ordered_json;

Json to_object(const std::vector<Attribute>& attributes) {
  Json object = Json::object();
  for (const Attribute& attribute : attributes) {
    std::visit([&](const auto& value) { object[attribute.name] = value; }, attribute.value);
  }
  return object;
}

Json to_object(const JobRecord& job) {
  Json root = to_object(job.attributes);
  Index number = 0;
  for (const RankInfo& rank : job.ranks)
    root["ranks"].push_back(to_object(rank_columns(rank, number++)));
  for (const Group& group : job.groups) {
    Json object = to_object(group.record.attributes);
    for (const Series& series : group.record.per_rank) {
      std::visit([&](const auto& values) { object[series.name] = values; }, series.values);
    }
    root[Json::json_pointer("/" + group.name)] = std::move(object);
  }
  return root;
}

std::string dump(const Json& object) {
  return object.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string Record::text(const std::string& name) const {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  if (found == attributes.end()) return "";
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, found->value);
}

double Record::number(const std::string& name) const {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  const Scalar* value = found == attributes.end() ? nullptr : &found->value;
  if (const auto* whole = std::get_if<Index>(value)) return static_cast<double>(*whole);
  const auto* real = std::get_if<double>(value);
  return real == nullptr ? std::nan("") : *real;
}

std::string group_name(const std::string& command, int use) {
  return use == 1 ? command : fmt::format("{}_{}", command, use);
}

std::string hash_text(std::uint64_t hash) { return fmt::format("{:016x}", hash); }

std::vector<Attribute> rank_columns(const RankInfo& rank, Index number) {
  const DeviceInfo& device = rank.device;
  return {{"rank", number},
          {"host", rank.host},
          {"cores", rank.cores},
          {"threads", Index{device.host_threads}},
          {"gpu_index", Index{device.ordinal}},
          {"gpu_name", device.is_gpu ? device.name : ""},
          {"gpu_uuid", device.uuid},
          {"gpu_pci_id", device.pci_id},
          {"peak_gbytes_per_second", device.peak_gbytes_per_second}};
}

std::string to_json(const JobRecord& job) { return dump(to_object(job)); }

std::string to_json(const std::vector<JobRecord>& jobs) {
  Json root;
  for (const JobRecord& job : jobs) root["results"].push_back(to_object(job));
  return dump(root);
}

}  // namespace halogrid
