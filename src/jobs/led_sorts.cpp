#include "jobs/led_sorts.hpp"

#include "jobs/relay.hpp"

namespace warpwheel::detail {
namespace {

/// A request without its addresses.
struct SortOrder {
  u64 longest;  // of all the texts to come
  Symbols text;
  bool keeps_rows;
  bool wants_transform;
  bool wants_positions;
  u32 item_bytes;
  u64 step;
  u64 first;
};

u64 sort_together(FileJob& job, ForwardRequest request) {
  Team& team = job.team;
  const Span<const u8> text = request.text.bytes();
  for (unsigned rank = 1; rank < team.size; ++rank) {
    const Span<const u8> part = share_to_pack(team, rank, text);
    team.pass(std::as_writable_bytes(std::span(const_cast<u8*>(part.data()), part.size())), 0,
              rank);
  }
  Relay transform(team, request.transform);
  Relay positions(team, request.suffix_array.target);
  request.transform = transform.destination();
  request.suffix_array.target = positions.destination();
  const u64 result = job.forward(request);
  job.clock.stage("encode");
  transform.finish(job.pool);
  positions.finish(job.pool);
  return result;
}

}  // namespace

u64 lead_sort(FileJob& job, const ForwardRequest& request, u64 longest) {
  const RowArray& rows = request.suffix_array;
  value_from(job.team, 0,
             SortOrder{longest, request.text, request.keeps_rows, request.transform.is_wanted(),
                       rows.target.is_wanted(), rows.item_bytes, rows.step, rows.first});
  return sort_together(job, request);
}

void dismiss_team(FileJob& job) { value_from(job.team, 0, SortOrder{}); }

void serve_sorts(FileJob& job) {
  const auto wanted_if = [](bool is_wanted) {
    return is_wanted ? Destination{.write = [](std::span<const u8>) {}} : Destination{};
  };
  for (SortOrder order{}; (order = value_from(job.team, 0, order)).longest != 0;) {
    job.start({order.longest}, 0, [] {});
    // Only this rank's share of it is ever touched.
    const Mapping text = Mapping::anonymous(order.text.bytes().size());
    order.text.data = text.bytes().data();
    sort_together(job, {.text = order.text,
                        .transform = wanted_if(order.wants_transform),
                        .suffix_array = {wanted_if(order.wants_positions), order.item_bytes,
                                         order.step, order.first},
                        .keeps_rows = order.keeps_rows});
  }
}

}  // namespace warpwheel::detail
