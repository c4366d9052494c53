#include "call/lapack_arguments.hpp"

#include "call/reader.hpp"

namespace outboard {
namespace {

class Decoder {
  using enum Argument;

 public:
  Decoder(const RawCall& raw, IntegerWidth width)
      : read_(raw, Convention::fortran, width),
        width_(width),
        call_{.function = raw.function,
              .work = raw.work,
              .side = static_cast<Side>(read_.flag(side)),
              .transpose = read_.transpose(transpose_a),
              .diagonal = static_cast<Diagonal>(read_.flag(diagonal))},
        columns_(read_.size(n)),
        rows_(has(m) ? read_.size(m) : columns_),
        shorter_(std::min(rows_, columns_)) {}

  std::optional<LapackCall> decode(std::byte* returned) {
    if (call_.method() == Method::norm && columns_ == 1 && rows_ > 0) {
      call_.a = vector(a, rows_, call_.precision());  // LAPACK itself passes any lda for a column
    } else if (!has(k)) {
      call_.a = {read_.matrix(a, lda, rows_, columns_), read_.triangle()};
    }
    switch (call_.method()) {
      case Method::lu:
      case Method::cholesky:
      case Method::triangular: linear_system(); break;
      case Method::qr:
      case Method::block_qr: has(k) ? reflectors() : qr(); break;
      case Method::least_squares:
      case Method::minimum_norm: least_squares(); break;
      case Method::symmetric_eigen: symmetric_eigen(); break;
      case Method::svd: svd(); break;
      case Method::eigen: eigen(); break;
      case Method::condition: condition(); break;
      case Method::norm: norm_into(returned); break;
    }
    return read_.valid() ? std::optional(call_) : std::nullopt;
  }

 private:
  bool has(Argument argument) const { return takes(call_.function.routine, argument); }

  Integers integers(Argument argument, std::int64_t length) const {
    const Precision as_wide = width_ == IntegerWidth::wide ? Precision::d : Precision::s;
    return {read_.vector(argument, length, as_wide).data, width_};
  }

  Operand vector(Argument argument, std::int64_t length, Precision precision) const {
    return {read_.vector(argument, length, precision)};
  }
  Operand real_values() const { return vector(values, shorter_, real_part(call_.precision())); }

  // An array that is not wanted must still have a leading dimension of 1 or more.
  Operand optional(bool wanted, Argument data, Argument stride, std::int64_t rows,
                   std::int64_t columns) {
    const Operand operand{read_.matrix(data, stride, wanted ? rows : 0, columns)};
    return wanted ? operand : Operand{};
  }

  // Where Q is concerned, LAPACK takes only the letter that means its inverse.
  void require_adjoint() { read_.letter(transpose_a, is_complex(call_.precision()) ? "NC" : "NT"); }

  void linear_system() {
    const Routine routine = call_.function.routine;
    call_.factored = routine != Routine::getrf && routine != Routine::gesv &&
                     routine != Routine::potrf && routine != Routine::posv;
    call_.pivots = integers(pivots, shorter_);
    if (!call_.factored) call_.factor = call_.a;
    if (has(b)) {
      call_.solution = call_.b = {read_.matrix(b, ldb, rows_, read_.size(nrhs))};
    } else if (call_.factored) {
      call_.solution = call_.a;
    }
  }

  void scalars_of_reflectors(std::int64_t number) {
    call_.tau = vector(tau, number, call_.precision());
    if (!has(nb)) return;
    const std::int64_t block = read_.size(nb);
    read_.require(block >= 1 && (block <= number || number == 0), nb);
    call_.blocks = {read_.matrix(t, ldt, block, number)};
  }

  void qr() {
    call_.factor = call_.a;
    scalars_of_reflectors(shorter_);
  }

  void reflectors() {
    const std::int64_t number = read_.size(k);
    const std::int64_t order = call_.side == Side::left ? rows_ : columns_;
    call_.factored = true;
    call_.a = {read_.matrix(a, lda, order, number)};
    scalars_of_reflectors(number);
    if (has(b)) {
      require_adjoint();
      read_.require(number <= order, k);
      call_.solution = call_.b = {read_.matrix(b, ldb, rows_, columns_)};
    } else {
      read_.require(columns_ <= rows_, n);
      read_.require(number <= columns_, k);
      call_.left = {read_.matrix(a, lda, rows_, columns_)};
    }
  }

  void least_squares() {
    require_adjoint();
    call_.solution = {read_.matrix(b, ldb, std::max(rows_, columns_), read_.size(nrhs))};
    call_.b = call_.solution;
    call_.b.stored.rows = call_.transpose == Transpose::none ? rows_ : columns_;
    if (call_.method() == Method::least_squares) {
      call_.factor = call_.a;
      return;
    }
    call_.values = real_values();
    call_.rcond = read_.real(rcond);
    call_.count = integers(count, 1);
  }

  void symmetric_eigen() {
    const bool vectors = read_.letter(job, "NV") == 'V';
    call_.values = real_values();
    if (has(range)) return select(vectors);
    if (vectors) call_.left = {call_.a.stored};
    if (!has(itype)) return;
    call_.pencil = read_.size(itype);
    read_.require(call_.pencil >= 1 && call_.pencil <= 3, itype);
    call_.factor = call_.b = {read_.matrix(b, ldb, rows_, rows_), call_.a.stored_part};
  }

  void select(bool vectors) {
    Selection& chosen = call_.selection;
    const char kind = read_.letter(range, "AVI");
    Range positions{0, rows_};
    if (kind == 'V') {
      chosen = {read_.real(lowest), read_.real(highest)};
      read_.require(rows_ == 0 || chosen.lowest < chosen.highest, highest);
    } else if (kind == 'I') {
      chosen.positions = positions = {read_.size(first) - 1, read_.size(last)};
      read_.require(positions.begin >= 0 && positions.begin < std::max<std::int64_t>(rows_, 1),
                    first);
      read_.require(
          positions.end <= rows_ && (positions.size() > 0 || (rows_ == 0 && positions.size() == 0)),
          last);
    }
    call_.count = integers(count, 1);
    call_.left = optional(vectors, left, ldleft, rows_, positions.size());
    const Integers bounds = integers(support, vectors ? 2 * positions.size() : 0);
    if (vectors && kind != 'V' && positions.size() == rows_) call_.support = bounds;
  }

  void svd() {
    char left_job = read_.letter(job, "NASO");
    char right_job = has(job_right) ? read_.letter(job_right, "NASO") : left_job;
    // gesdd overwrites A with whichever factor has its shape.
    if (!has(job_right) && left_job == 'O') (rows_ >= columns_ ? right_job : left_job) = 'S';
    read_.require(left_job != 'O' || right_job != 'O', job_right);
    const auto own_array = [](char letter) { return letter == 'A' || letter == 'S'; };
    call_.values = real_values();
    call_.left =
        optional(own_array(left_job), left, ldleft, rows_, left_job == 'A' ? rows_ : shorter_);
    call_.right = optional(own_array(right_job), right, ldright,
                           right_job == 'A' ? columns_ : shorter_, columns_);
    if (left_job == 'O') call_.left = call_.a.block({0, rows_}, {0, shorter_});
    if (right_job == 'O') call_.right = call_.a.block({0, shorter_}, {0, columns_});
  }

  void eigen() {
    call_.left = optional(read_.letter(job, "NV") == 'V', left, ldleft, rows_, rows_);
    call_.right = optional(read_.letter(job_right, "NV") == 'V', right, ldright, rows_, rows_);
    call_.values = vector(values, rows_, call_.precision());
    call_.imaginary = vector(imaginary, rows_, call_.precision());
    if (has(balanc)) expert_eigen();
  }

  // Only the host writes these arrays, so they are read for the inspection alone.
  void expert_eigen() {
    const char numbers = read_.letter(sense, "NEVB");
    call_.unsupported = read_.letter(balanc, "BNPS") != 'B' || numbers != 'N';
    const bool of_values = numbers == 'E' || numbers == 'B';
    const bool both = read_.letter(job, "NV") == 'V' && read_.letter(job_right, "NV") == 'V';
    read_.require(both || !of_values, sense);
    const Precision real = real_part(call_.precision());
    integers(ilo, 1);
    integers(ihi, 1);
    vector(scale, rows_, real);
    vector(anorm, 1, real);
    vector(rconde, of_values ? rows_ : 0, real);
    vector(rcondv, numbers == 'V' || numbers == 'B' ? rows_ : 0, real);
  }

  char norm_letter(std::string_view letters) {
    const char letter = read_.letter(norm, letters);
    call_.norm = letter == 'I' ? Norm::infinity : (letter == 'M' ? Norm::largest : Norm::one);
    return letter;
  }

  void condition() {
    norm_letter("O1I");
    call_.norm_of_a = read_.real(anorm);
    read_.require(!(call_.norm_of_a < 0), anorm);
    call_.condition = vector(rcond, 1, real_part(call_.precision()));
    if (read_.address(work) == nullptr) return;
    // LAPACK's own latdf reads a nearly null vector from the workspace.
    call_.right = vector(work, 2 * rows_, call_.precision()).block({rows_, 2 * rows_}, {0, 1});
  }

  void norm_into(std::byte* returned) {
    const char letter = norm_letter("O1IMFE");
    call_.unsupported = letter == 'F' || letter == 'E';
    call_.values = {{returned, 1, 1, 1, real_part(call_.precision())}};
  }

  Reader read_;
  IntegerWidth width_;
  LapackCall call_;
  std::int64_t columns_;
  std::int64_t rows_;
  std::int64_t shorter_;
};

Operand operand_of(const ArrayView& view, char triangle = 0) {
  Operand operand{{static_cast<std::byte*>(view.data), view.rows, view.columns, view.stride,
                   static_cast<Precision>(view.precision)}};
  operand.transposed = view.row_major;
  if (view.row_major) std::swap(operand.stored.rows, operand.stored.columns);
  if (triangle != 0)
    operand.stored_part = (triangle == 'L') != view.row_major ? Part::lower : Part::upper;
  return operand;
}

}  // namespace

std::optional<LapackCall> decode_lapack(const RawCall& raw, IntegerWidth width, std::byte* norm) {
  return Decoder(raw, width).decode(norm);
}

std::optional<LapackCall> decode_lapack(const ArrayCall& arrays) {
  const auto function = std::find_if(
      lapack_functions.begin(), lapack_functions.end(),
      [&](Function each) { return std::string_view(each.name().data()) == arrays.name.data(); });
  if (function == lapack_functions.end()) return std::nullopt;
  return LapackCall{
      .function = *function,
      .factored = function->routine == Routine::potrs,
      .pencil = 1,
      .rcond = arrays.rcond,
      .spares_copies = true,
      .a = operand_of(arrays.a, arrays.uplo),
      .b = operand_of(arrays.b, takes(function->routine, Argument::itype) ? arrays.uplo : '\0'),
      .factor = operand_of(arrays.factor, arrays.uplo),
      .triangle = operand_of(arrays.triangle),
      .solution = operand_of(arrays.solution),
      .left = operand_of(arrays.left),
      .right = operand_of(arrays.right),
      .values = operand_of(arrays.values),
      .tau = operand_of(arrays.tau),
      .condition = operand_of(arrays.condition),
      .pivots = {arrays.pivots},
      .count = {arrays.count}};
}

}  // namespace outboard
