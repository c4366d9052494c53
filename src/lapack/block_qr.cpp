// QR in the form where each block of reflectors V has a triangle T, and makes I - V T V^H.
#include <algorithm>

#include "lapack/drivers.hpp"
#include "lapack/steps.hpp"

namespace outboard::lapack {
namespace {

std::vector<Range> blocks_of(const LapackCall& call) {
  std::vector<Range> blocks;
  for (std::int64_t begin = 0; begin < call.blocks.columns(); begin += call.blocks.rows()) {
    blocks.push_back({begin, std::min(begin + call.blocks.rows(), call.blocks.columns())});
  }
  return blocks;
}

// With D the diagonal of tau, and S the strict upper triangle of V^H V, T solves (I + D S) T = D.
void factor_in_blocks(Exchange& device, const LapackCall& call) {
  const Matrix a = fetch_finite(device, call.a);
  const Matrix tau = factor_qr(device, a);
  device.give(call.factor, a);
  const Matrix reflectors = device.duplicate(first_columns(a, tau.rows));
  complete_reflectors(device, reflectors);
  const Matrix triangles = device.zeros(call.blocks.rows(), tau.rows);
  const Matrix room = device.matrix(triangles.rows, triangles.rows);
  const std::vector<Range> blocks = blocks_of(call);
  for (const Range block : blocks) {
    const Range own{0, block.size()};
    const Matrix v = reflectors.block({block.begin, a.rows}, block);
    const Matrix t = triangles.block(own, block);
    const Matrix s = room.block(own, own);
    device->copy(diagonal_of(t), tau.block(block, {0, 1}), {.transpose = true});
    multiply(device, s, adjoint(v), v, none, v);
    apply_triangle(device, Routine::trmm, Side::left, Part::upper, none, t, s);
    apply_triangle(device, Routine::trsm, Side::left, Part::upper, none, s, t, Diagonal::unit);
  }
  for (const Range block : blocks) {
    Operand t = call.blocks.block({0, block.size()}, block);
    t.stored_part = Part::upper;
    device.give(t, device.read(triangles.block({0, block.size()}, block)));
  }
}

void apply_blocks(Exchange& device, const LapackCall& call) {
  const Matrix reflectors = device.fetch(call.a);
  complete_reflectors(device, reflectors);
  device.survey(reflectors);
  const Matrix triangles = device.fetch(call.blocks);
  const Matrix c = fetch_finite(device, call.b);
  const bool left = call.side == Side::left;
  const Matrix room =
      device.matrix(left ? triangles.rows : c.rows, left ? c.columns : triangles.rows);
  std::vector<Range> blocks = blocks_of(call);
  if (left == (call.transpose == none)) std::reverse(blocks.begin(), blocks.end());
  for (const Range block : blocks) {
    const Range reached{block.begin, reflectors.rows};
    const Matrix v = reflectors.block(reached, block);
    const Matrix part = left ? c.block(reached, {0, c.columns}) : c.block({0, c.rows}, reached);
    const Matrix w = left ? first_rows(room, block.size()) : first_columns(room, block.size());
    left ? multiply(device, w, adjoint(v), v, none, part)
         : multiply(device, w, none, part, none, v);
    apply_triangle(device, Routine::trmm, call.side, Part::upper, call.transpose,
                   triangles.block({0, block.size()}, block), w);
    constexpr Weights subtract{.alpha = -1, .beta = 1};
    left ? multiply(device, part, none, v, none, w, subtract)
         : multiply(device, part, none, w, adjoint(v), v, subtract);
  }
  device.give(call.solution, c);
}

}  // namespace

void block_qr(Exchange& device, const LapackCall& call) {
  call.factored ? apply_blocks(device, call) : factor_in_blocks(device, call);
}

}  // namespace outboard::lapack
