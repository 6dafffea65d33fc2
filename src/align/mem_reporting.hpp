// Chooses what bwa mem's policy reports: the parts of each read or the best pair, and the rivals
// that are listed or written beside them. A read costs its alignments times its parts.
#pragma once

#include "align/mem_candidates.hpp"
#include "align/reporting.hpp"

namespace warpwheel::detail {

/// The parts whose rival an alignment is, as indexes among the read's valid regions. A part names
/// itself.
struct Rivalry {
  u32 among_all;
  u32 among_peers;  // unless the alignment is an ALT hit, this disregards ALT hits
};

struct StandingStage : PairStage {
  Span<const Repetition> repetitions;
  Span<Standing> standings;  // `standings` and `rivalries` have one item for each region
  Span<Rivalry> rivalries;

  /// One read's alignments, with what is noted of each.
  struct Field {
    Span<const Region> regions;
    Span<Standing> standings;
    Span<Rivalry> rivalries;

    WW_INLINE u32 size() const { return static_cast<u32>(regions.size()); }
    WW_INLINE i32 score(u32 i) const { return regions[i].alignment.score(); }
  };

  WW_INLINE Field field_of(u32 read) const {
    return {valid_of(read), standings.subspan(regions.starts[read], counts[read]),
            rivalries.subspan(regions.starts[read], counts[read])};
  }
  WW_INLINE bool is_alt(const Field& field, u32 i) const {
    return settings.mem.is_alt(field.regions[i].alignment.record);
  }
  /// Returns the most that one mismatch or one gap of a base costs.
  WW_INLINE i32 one_error() const {
    const Scoring& scoring = settings.scoring;
    return max_of(scoring.match + scoring.most_mismatch,
                  max_of(scoring.deletion_first, scoring.insertion_first));
  }
  /// Returns where an alignment begins, counted from the read's 5' end.
  WW_INLINE i32 begin_in_read(const Region& region) const {
    const Alignment& a = region.alignment;
    return static_cast<i32>(a.is_reverse ? reads.infos[region.read].length - a.read_end()
                                         : a.read_begin());
  }
  WW_INLINE bool are_rivals(const Region& x, const Region& y) const {
    const auto end_in_read = [&](const Region& own) {
      return begin_in_read(own) +
             static_cast<i32>(own.alignment.read_end() - own.alignment.read_begin());
    };
    return overlap_by_half(begin_in_read(x), end_in_read(x), begin_in_read(y), end_in_read(y));
  }
};

/// Sets each alignment's rivalry, and its standing as far as that does not depend on the mate.
struct GroupRivals : StandingStage {
  WW_INLINE void operator()(size_t read) const {
    const Field field = field_of(static_cast<u32>(read));
    bool has_alt = false;
    for (u32 i = 0; i < field.size(); ++i) {
      has_alt = has_alt || is_alt(field, i);
      field.standings[i] = {u32{is_alt(field, i)} << 31 | field.regions[i].rank,
                            Standing::none,
                            0,
                            0,
                            no_score,
                            0,
                            0,
                            repetitions[read].share,
                            Standing::unwritten};
      field.rivalries[i].among_peers = Standing::none;
    }
    group(field);
    for (u32 i = 0; i < field.size(); ++i) {
      const u32 part = field.rivalries[i].among_all = field.rivalries[i].among_peers;
      if (!has_alt || is_alt(field, i)) continue;
      field.rivalries[i].among_peers = Standing::none;
      field.standings[i].alt_score = is_alt(field, part) ? field.score(part) : 0;
    }
    if (has_alt) group(field);
  }

 private:
  /// Groups the alignments whose `among_peers` is not set, best first.
  WW_INLINE void group(const Field& field) const {
    for (;;) {
      u32 part = Standing::none;
      for (u32 i = 0; i < field.size(); ++i) {
        if (field.rivalries[i].among_peers != Standing::none) continue;
        if (part == Standing::none || field.score(i) > field.score(part) ||
            (field.score(i) == field.score(part) &&
             field.standings[i].order < field.standings[part].order))
          part = i;
      }
      if (part == Standing::none) return;
      field.rivalries[part].among_peers = part;
      i32 rival_score = 0;
      u32 near_rivals = 0;
      for (u32 i = 0; i < field.size(); ++i) {
        if (field.rivalries[i].among_peers != Standing::none ||
            !are_rivals(field.regions[part], field.regions[i]))
          continue;
        field.rivalries[i].among_peers = part;
        rival_score = max_of(rival_score, field.score(i));
        near_rivals += field.score(i) + one_error() >= field.score(part) ? 1 : 0;
      }
      field.standings[part].rival_score = rival_score;
      if (near_rivals != 0)
        near_rivals = max_of<u32>(near_rivals, repetitions[field.regions[part].read].copies);
      field.standings[part].near_rivals = static_cast<u8>(min_of(near_rivals, 255U));
    }
  }
};

/// Sets each read's result, except `first_report`, and completes the standings.
struct DecideParts : StandingStage {
  Span<ReadResult> results;

  WW_INLINE void operator()(size_t item) const {
    const auto read = static_cast<u32>(item);
    const Role role = reads.infos[read].role;
    if (role == Role::second_mate) return;
    const bool may_pair = role == Role::first_mate && settings.mem.pairs;
    const Verdict verdict = may_pair ? choose_pair(read) : no_pair;
    Array<u32, 2> primaries{Standing::none, Standing::none};
    const u32 mates = role == Role::single ? 1 : 2;
    WW_NO_UNROLL
    for (u32 m = 0; m < mates; ++m) {
      const Field field = field_of(read + m);
      if (verdict == no_pair) primaries[m] = choose_parts(field);
      if (verdict == better_apart) promote(field, best_part(field));
      results[read + m] = {0, list_rivals(field), no_score, no_score, Pairing::none};
    }
    if (verdict == paired ||
        (may_pair && primaries[0] != Standing::none && primaries[1] != Standing::none &&
         are_concordant(settings.pairs, valid_of(read)[primaries[0]].alignment, true,
                        valid_of(read + 1)[primaries[1]].alignment)))
      results[read].pairing = results[read + 1].pairing = Pairing::concordant;
  }

 private:
  /// Mates that could pair but are better apart each get their best part, even below -T.
  enum Verdict { no_pair, better_apart, paired };

  /// Returns the best alignment outside ALT contigs. The read must have one.
  WW_INLINE u32 best_part(const Field& field) const {
    u32 best = Standing::none;
    for (u32 i = 0; i < field.size(); ++i) {
      if (is_alt(field, i) || field.rivalries[i].among_peers != i) continue;
      if (best == Standing::none || field.score(i) > field.score(best)) best = i;
    }
    return best;
  }

  WW_INLINE bool is_reportable_part(const Field& field, u32 i) const {
    return field.rivalries[i].among_peers == i && field.score(i) >= settings.mem.least_reported;
  }

  /// Reports a read by itself, and returns its primary alignment, if it has one.
  WW_INLINE u32 choose_parts(const Field& field) const {
    u32 primary = Standing::none;
    u32 foremost = Standing::none;
    for (u32 i = 0; i < field.size(); ++i) {
      if (settings.mem.reports_all && !is_alt(field, i) &&
          field.score(i) >= settings.mem.least_reported &&
          2 * field.score(i) >= field.score(field.rivalries[i].among_peers))
        field.standings[i].kind = Standing::secondary;
      if (!is_reportable_part(field, i)) continue;
      field.standings[i].kind = Standing::part;
      if (primary == Standing::none || field.standings[i].order < field.standings[primary].order)
        primary = i;
      if (!is_alt(field, i) &&
          (foremost == Standing::none ||
           begin_in_read(field.regions[i]) < begin_in_read(field.regions[foremost])))
        foremost = i;
    }
    if (!settings.mem.five_prime_primary || foremost == Standing::none) return primary;
    const u32 first = field.standings[primary].order;
    field.standings[primary].order = field.standings[foremost].order;
    field.standings[foremost].order = first;
    return foremost;
  }

  /// Returns the read's best score outside ALT contigs, or no_score if it has none or is split.
  WW_INLINE i32 score_for_pairing(const Field& field) const {
    i32 best = no_score;
    u32 parts = 0;
    for (u32 i = 0; i < field.size(); ++i) {
      if (is_alt(field, i)) continue;
      best = max_of(best, field.score(i));
      parts += is_reportable_part(field, i) ? 1 : 0;
    }
    return parts > 1 ? no_score : best;
  }

  /// Interpolates in the table. Beyond it, the cost grows as the square of the distance.
  WW_INLINE i32 cost_of(const Insert& insert) const {
    constexpr i64 fine = 256;
    constexpr i64 last = MemRules::steps_per_deviation * MemRules::tabled_deviations;
    const Span<const i32> costs = settings.mem.insert_costs;
    const InsertRange range = range_of(settings.pairs, insert.orientation);
    const i64 off = static_cast<i64>(insert.size * InsertRange::unit) - range.mean;
    const i64 at =
        min_of(max_of(off, -off) * MemRules::steps_per_deviation * fine / range.deviation,
               8 * last * fine);
    const i64 step = min_of(at / fine, last - 1);
    const i64 cost = at < last * fine
                         ? costs[step] + (costs[step + 1] - costs[step]) * (at % fine) / fine
                         : costs[last] * at * at / (last * fine * last * fine);
    const i64 scaled = cost * settings.scoring.match;
    constexpr i64 half = MemRules::cost_unit / 2;
    return static_cast<i32>((scaled + (scaled < 0 ? 1 - half : half)) / MemRules::cost_unit);
  }

  template <class Visit>
  WW_INLINE void for_pairs(u32 read, Visit visit) const {
    const Field first = field_of(read);
    const Field second = field_of(read + 1);
    for (u32 i = 0; i < first.size(); ++i) {
      if (is_alt(first, i)) continue;
      const Alignment& own = first.regions[i].alignment;
      for_partners(first.regions[i], [&](u32 j) {
        const Alignment& mate = second.regions[j].alignment;
        const auto tie =
            static_cast<u32>(mix(mix(own.begin() + reads.infos[read].salt) + mate.begin()));
        visit(Choice{own.score() + mate.score() - cost_of(Insert(own, mate)), tie, {i, j}});
      });
    }
  }

  /// Reports the best pair, if it is better than the mates are apart.
  WW_INLINE Verdict choose_pair(u32 read) const {
    const i32 first = score_for_pairing(field_of(read));
    const i32 second = score_for_pairing(field_of(read + 1));
    if (first == no_score || second == no_score) return no_pair;
    const i32 apart = first + second - settings.mem.unpaired_penalty;
    Choice best{no_score, 0, {}};
    TwoBest scores;
    for_pairs(read, [&](const Choice& pair) {
      scores.add(pair.score);
      if (IsBetter{}(pair, best)) best = pair;
    });
    if (best.score <= 0) return no_pair;
    if (best.score <= apart) return better_apart;
    u32 near_pairs = scores.count;
    if (near_pairs > 2) {
      near_pairs = 0;
      for_pairs(read, [&](const Choice& pair) {
        near_pairs += pair.score + one_error() >= scores.second ? 1 : 0;
      });
    }
    near_pairs =
        max_of<u32>(near_pairs - 1, min_of(repetitions[read].copies, repetitions[read + 1].copies));
    WW_NO_UNROLL
    for (u32 m = 0; m < 2; ++m) {
      const u32 chosen = m == 0 ? best.regions[0] : best.regions[1];
      Standing& standing = promote(field_of(read + m), chosen);
      standing.pair_lead = best.score - max_of(scores.second, apart);
      standing.near_pairs = static_cast<u8>(min_of(near_pairs, 255U));
    }
    return paired;
  }

  /// Makes an alignment the read's primary, beside which only its best ALT part is reported.
  WW_INLINE Standing& promote(const Field& field, u32 chosen) const {
    const Rivalry rivalry = field.rivalries[chosen];
    u32 alt = Standing::none;
    for (u32 i = 0; i < field.size(); ++i) {
      if (field.rivalries[i].among_all == rivalry.among_all && !is_alt(field, rivalry.among_all))
        field.rivalries[i].among_all = chosen;
      if (is_alt(field, i) && is_reportable_part(field, i) &&
          (alt == Standing::none || field.standings[i].order < field.standings[alt].order))
        alt = i;
    }
    if (alt != Standing::none) field.standings[alt].kind = Standing::part;
    Standing& standing = field.standings[chosen];
    standing.kind = Standing::part;
    if (rivalry.among_peers != chosen) standing.rival_score = field.score(rivalry.among_peers);
    return standing;
  }

  /// Chooses the entries of each part's XA, and returns how many alignments the read reports.
  WW_INLINE u32 list_rivals(const Field& field) const {
    for (u32 part = 0; part < field.size() && !settings.mem.reports_all; ++part) {
      if (field.standings[part].kind != Standing::part) continue;
      const auto is_listed = [&](u32 i) {
        return i != part && field.rivalries[i].among_all == part &&
               5 * i64{field.score(i)} > 4 * i64{field.score(part)};
      };
      u32 count = 0;
      bool has_alt = false;
      for (u32 i = 0; i < field.size(); ++i) {
        count += is_listed(i) ? 1 : 0;
        has_alt = has_alt || (is_listed(i) && is_alt(field, i));
      }
      if (count == 0 || count > settings.mem.most_listed(has_alt)) continue;
      for (u32 i = 0; i < field.size(); ++i) {
        if (is_listed(i)) field.standings[i].listed_by = field.standings[part].order;
      }
    }
    u32 reports = 0;
    for (u32 i = 0; i < field.size(); ++i) reports += field.standings[i].is_reported() ? 1 : 0;
    return reports;
  }
};

/// Lists a read's reports: its primary alignment, and then the others in any order.
struct ListParts : ReportStage {
  Span<const Standing> standings;  // one for each region
  Span<Standing> reported;         // one for each report

  WW_INLINE void operator()(size_t read) const {
    const u32 first = results[read].first_report = reports.starts[read];
    u32 next = first;
    for (u32 i = regions.starts[read]; i < regions.starts[read] + counts[read]; ++i) {
      const Standing& own = standings[i];
      if (!own.is_reported()) continue;
      const bool leads =
          next != first && own.kind == Standing::part &&
          (reported[first].kind != Standing::part || own.order < reported[first].order);
      if (leads) {
        sources[next] = sources[first];
        reported[next] = reported[first];
      }
      sources[leads ? first : next] = i;
      reported[leads ? first : next] = own;
      ++next;
    }
  }
};

}  // namespace warpwheel::detail
