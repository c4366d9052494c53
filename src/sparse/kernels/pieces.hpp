// Products in which each warp takes an equal piece of the work. See Piece.
#pragma once

#include <array>

#include "sparse/kernels/teamwork.hpp"

namespace outboard::sparse {

// The rows that have been ended, and the entries passed, after some number of items.
struct Progress {
  Index row;
  Index entry;
};

// Whether that many rows are ended within so many items.
OUTBOARD_KERNEL_PART bool ends_within(const Indices& starts, Index rows, Index items) {
  return get(starts, rows) <= items - rows;
}

OUTBOARD_KERNEL_PART Index rows_within(const Pattern& matrix, Index items) {
  return last_passing(0, matrix.rows,
                      [&](Index rows) { return ends_within(matrix.starts, rows, items); });
}

OUTBOARD_KERNEL_PART Progress progress_at(const Pattern& matrix, Index rows, Index items) {
  return {rows, least(most<Index>(items - rows, 0), matrix.entries)};
}

// Gives this lane what `decode` makes of its part of a tile. Past the count it repeats the last
// element: loads with no condition are the only ones that the compiler starts all at once.
template <typename Stored, typename Loaded, typename Decode>
OUTBOARD_KERNEL_PART void load_tile(const Stored* stored, int count, Loaded& loaded,
                                    Decode decode) {
  stored = warp::settled(stored);
  OUTBOARD_UNROLL(8)
  for (unsigned turn = 0; turn < loaded.size(); ++turn) {
    loaded[turn] =
        decode(warp::once(stored + least<unsigned>(turn * lanes + warp::lane(), count - 1)));
  }
}

// Multiplies a tile of entries at a time into shared memory, where a lane then sums each row.
// `load_columns(entry, count, columns)` gives this lane's columns of a tile, and `element_of_x`
// what they multiply. Each row that ends here goes to `finish(row, sum)`. Returns the carry.
template <typename T, typename LoadColumns, typename ElementOfX, typename Finish>
OUTBOARD_KERNEL_PART T multiply_piece(const Warp& self, Progress now, Progress end,
                                      const Indices& starts, const T* values, bool conjugates,
                                      LoadColumns load_columns, ElementOfX element_of_x,
                                      Finish finish) {
  constexpr int tile = lanes * depth<T>;
  static_assert((tile + depth<T>)*sizeof(T) <= most_shared_bytes);
  // A gap after each round keeps rows of equal length from meeting in one bank.
  const auto product = [&](unsigned at) -> T& {
    return static_cast<T*>(self.shared)[at + at / lanes];
  };
  const int lane = warp::lane();
  T carry{};
  do {
    const int count = least<Index>(most<Index>(end.entry - now.entry, 0), tile);
    // Where a row ends in this tile, or past it.
    const auto end_of = [&](Index row) -> int {
      if (row >= end.row) return count + 1;
      return least(most(get(starts, row + 1), now.entry), now.entry + count + 1) - now.entry;
    };
    int row_end = end_of(now.row + lane);
    if (count > 0) {
      std::array<std::uint32_t, depth<T>> columns;
      std::array<T, depth<T>> entries;
      std::array<T, depth<T>> factors;
      load_tile(values + now.entry, count, entries, [](T value) { return value; });
      load_columns(now.entry, count, columns);
      OUTBOARD_UNROLL(8)
      for (int turn = 0; turn < depth<T>; ++turn) factors[turn] = element_of_x(columns[turn]);
      OUTBOARD_UNROLL(8)
      for (int turn = 0; turn < depth<T>; ++turn) {
        product(turn * lanes + lane) = conjugate_if(conjugates, entries[turn]) * factors[turn];
      }
    }
    warp::sync();

    for (int summed = 0;;) {
      const int ended = warp::count(warp::ballot(row_end <= count));
      const int next_row_end = ended == lanes ? end_of(now.row + lanes + lane) : 0;
      const int previous_end = warp::shuffle(row_end, (lane - 1) & (lanes - 1));
      T sum = range_sum<T>(lane == 0 ? summed : previous_end, least(row_end, count), product);
      if (lane == 0) sum = carry + sum;
      if (row_end <= count) finish(now.row + lane, sum);
      now.row += ended;
      if (ended < lanes) {
        carry = from_lane(sum, ended);
        break;
      }
      carry = T{};
      summed = warp::shuffle(row_end, lanes - 1);
      row_end = next_row_end;
    }
    warp::sync();
    now.entry += count;
  } while (now.entry < end.entry);
  return carry;
}

template <typename T>
OUTBOARD_KERNEL_PART void run(const MultiplyPieces<T>& job, const Warp& self) {
  const Operands<T> operands = of_vector(job.operands, self.vector);
  const Piece piece = job.split.pieces[self.number];
  const Piece& next = job.split.pieces[self.number + 1];
  const std::uint32_t* words = job.split.words + piece.first_word;
  const T* x = warp::settled(operands.x + piece.origin);
  const T carry = multiply_piece(
      self, {piece.first_row, piece.first_entry}, {next.first_row, next.first_entry},
      job.split.starts, job.values, operands.conjugates,
      [&](Index entry, int count, auto& columns) {
        const int passed = entry - piece.first_entry;
        const auto as_stored = [](std::uint32_t column) { return column; };
        if (!piece.narrow) return load_tile(words + passed, count, columns, as_stored);
        load_tile(reinterpret_cast<const std::uint16_t*>(words) + passed, count, columns,
                  as_stored);
      },
      [&](std::uint32_t column) { return warp::often(x + column); },
      [&](Index row, T sum) {
        operands.y[row] = operands.alpha * sum + scaled(operands.beta, operands.y[row]);
      });
  if (warp::lane() == 0) job.carries[self.vector * job.split.count + self.number] = carry;
}

// A lane takes a piece. The first of those that carry into a row adds all their carries.
template <typename T>
OUTBOARD_KERNEL_PART void run(const AddCarries<T>& job, const Warp& self) {
  const Operands<T> operands = of_vector(job.operands, self.vector);
  const Pieces& split = job.split;
  const Index piece = self.number * lanes + warp::lane();
  Index row = 0;
  Index end = piece;
  if (piece + 1 < split.count) {
    row = split.pieces[piece + 1].first_row;
    if (piece == 0 || split.pieces[piece].first_row != row)
      end = (row + get(split.starts, row + 1)) / split.items;
  }
  const T* carries = job.carries + self.vector * split.count;
  const T sum = range_sum<T>(piece, end, [&](int at) { return carries[at]; });
  if (end > piece) operands.y[row] = operands.y[row] + operands.alpha * sum;
}

}  // namespace outboard::sparse
