#include "io/record.hpp"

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

}  // namespace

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

std::string to_json(const JobRecord& job) {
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
  return root.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace halogrid
