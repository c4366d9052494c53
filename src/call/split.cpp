#include "call/split.hpp"

#include <algorithm>
#include <array>

namespace outboard {
namespace {

// op(matrix), as a factor of a product.
struct Factor {
  Matrix matrix;
  Transpose transpose = Transpose::none;

  Factor block(Range rows, Range columns) const {
    return {
        transpose == Transpose::none ? matrix.block(rows, columns) : matrix.block(columns, rows),
        transpose};
  }
};

Call product(std::complex<double> alpha, const Factor& left, const Factor& right,
             std::complex<double> beta, const Matrix& output) {
  return {.transpose_a = left.transpose,
          .transpose_b = right.transpose,
          .alpha = alpha,
          .beta = beta,
          .a = left.matrix,
          .b = right.matrix,
          .c = output};
}

Transpose mirror(const Call& call) {
  return call.hermitian() ? Transpose::conjugate : Transpose::plain;
}

Range range_on_side(const Call& call, const Tile& tile) {
  return call.side == Side::left ? tile.rows : tile.columns;
}

bool depends_on_earlier_tiles(const Call& call) {
  const bool lower = (call.uplo == Part::lower) == (call.transpose_a == Transpose::none);
  return lower == (call.side == Side::left);
}

std::vector<Call> rank_update_terms(const Call& call, Call piece, const Tile& tile, Range depth) {
  const auto panel = [&](const Matrix& matrix, Range range) {
    return Factor{matrix, call.transpose_a}.block(range, depth);
  };
  const auto mirrored = [&](Factor factor) {
    factor.transpose = factor.transpose == Transpose::none ? mirror(call) : Transpose::none;
    return factor;
  };
  const bool two_operands = takes(call.routine, Argument::b);
  if (tile.rows == tile.columns) {
    piece.a = panel(call.a, tile.rows).matrix;
    if (two_operands) piece.b = panel(call.b, tile.rows).matrix;
    return {piece};
  }
  const Matrix& second = two_operands ? call.b : call.a;
  std::vector calls{product(call.alpha, panel(call.a, tile.rows),
                            mirrored(panel(second, tile.columns)), piece.beta, piece.c)};
  if (two_operands) {
    calls.push_back(product(call.hermitian() ? std::conj(call.alpha) : call.alpha,
                            panel(call.b, tile.rows), mirrored(panel(call.a, tile.columns)), 1,
                            piece.c));
  }
  return calls;
}

Call term_with_side(const Call& call, Call piece, const Tile& tile, Range depth, bool first) {
  const bool left = call.side == Side::left;
  const bool triangular = call.family() == Family::triangular;
  // trsm scales the right-hand side in its first term; its later terms subtract from that.
  const std::complex<double> solve_scale = first ? call.alpha : 1;

  if (depth == range_on_side(call, tile)) {
    piece.a = call.a.block(depth, depth);
    if (!triangular) piece.b = call.b.block(tile.rows, tile.columns);
    if (call.routine == Routine::trsm) piece.alpha = solve_scale;
    return piece;
  }

  const Range rows = left ? tile.rows : depth;
  const Range columns = left ? depth : tile.columns;
  const bool stored = (call.uplo == Part::lower) == (rows.begin > columns.begin);
  const Transpose symmetric_transpose = stored ? Transpose::none : mirror(call);
  const Factor square =
      Factor{call.a, triangular ? call.transpose_a : symmetric_transpose}.block(rows, columns);
  const Factor other = Factor{triangular ? call.c : call.b}.block(left ? depth : tile.rows,
                                                                  left ? tile.columns : depth);
  Call term = product(call.alpha, left ? square : other, left ? other : square,
                      triangular ? 1 : piece.beta, piece.c);
  if (call.routine == Routine::trsm) {
    term.alpha = -1;
    term.beta = solve_scale;
  }
  return term;
}

}  // namespace

Call without_unused_operands(const Call& call) {
  if (call.alpha != 0.0) return call;
  const Matrix no_columns = call.c.block({0, call.c.rows}, {});
  if (call.family() == Family::rank_update) {
    return {.routine = call.hermitian() ? Routine::herk : Routine::syrk,
            .uplo = call.uplo,
            .beta = call.beta,
            .a = no_columns,
            .b = {.precision = call.precision()},
            .c = call.c};
  }
  return product(1, {no_columns}, {call.c.block({}, {0, call.c.columns})},
                 call.family() == Family::triangular ? 0 : call.beta, call.c);
}

bool runs_backward(const Call& call) {
  // trsm needs its neighbours' results, and trmm their original values.
  return call.family() == Family::triangular &&
         depends_on_earlier_tiles(call) == (call.routine == Routine::trmm);
}

bool contributes(const Call& call, const Tile& tile, Range depth) {
  if (call.family() != Family::triangular) return true;
  const Range own = range_on_side(call, tile);
  return depends_on_earlier_tiles(call) ? depth.begin <= own.begin : depth.begin >= own.begin;
}

std::vector<Call> terms(const Call& call, const Tile& tile, Range depth, bool first) {
  Call piece = call;
  piece.c = call.c.block(tile.rows, tile.columns);
  if (!first) piece.beta = 1;
  if (call.has_side()) return {term_with_side(call, piece, tile, depth, first)};
  if (call.family() == Family::rank_update) return rank_update_terms(call, piece, tile, depth);
  piece.a = Factor{call.a, call.transpose_a}.block(tile.rows, depth).matrix;
  piece.b = Factor{call.b, call.transpose_b}.block(depth, tile.columns).matrix;
  return {piece};
}

std::vector<Call> calls_for(const Call& whole_call, const Tile& tile) {
  const Call call = without_unused_operands(whole_call);
  std::vector<Call> calls;
  const auto append = [&](const Tile& part, Range depth, bool first) {
    if (part.empty()) return;
    const std::vector<Call> more = terms(call, part, depth, first);
    calls.insert(calls.end(), more.begin(), more.end());
  };

  const Range all{0, call.depth()};
  if (call.has_side()) {
    const Range own = range_on_side(call, tile);
    std::array depths{Range{0, own.begin}, own, Range{own.end, all.end}};
    if (runs_backward(call)) std::reverse(depths.begin(), depths.end());
    for (const Range depth : depths) {
      if (depth.size() > 0 && contributes(call, tile, depth)) append(tile, depth, calls.empty());
    }
  } else if (call.family() == Family::rank_update && tile.rows.contains(tile.columns)) {
    const Range rest = call.uplo == Part::lower ? Range{tile.columns.end, tile.rows.end}
                                                : Range{tile.rows.begin, tile.columns.begin};
    append({tile.columns, tile.columns}, all, true);
    append({rest, tile.columns}, all, true);
  } else {
    append(tile, all, true);
  }
  return calls;
}

}  // namespace outboard
