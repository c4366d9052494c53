#include "call/parameters.hpp"

#include <algorithm>
#include <vector>

#include "call/lapack_call.hpp"

namespace outboard {
namespace {

template <typename T, typename... Others>
bool among(T value, Others... others) {
  return ((value == others) || ...);
}

bool has_method(Routine routine, Method method) {
  return is_lapack(routine) && method_of(routine) == method;
}

bool has_value(Routine routine) {
  return (routine >= Routine::dot && routine <= Routine::iamax) ||
         has_method(routine, Method::norm);
}

Passing passing_of(Routine routine, Argument argument) {
  using enum Argument;
  if (is_flag(argument) || among(argument, job, job_right, norm, range, balanc, sense))
    return Passing::letter;
  if (is_size(argument) || among(argument, nrhs, itype, first, last, nb, ldt, ldleft, ldright))
    return Passing::size;
  if (among(argument, pivots, count, support, ilo, ihi)) return Passing::integers;
  if (argument == result && routine == Routine::iamax) return Passing::index;
  const bool estimates = has_method(routine, Method::condition);
  const bool number = !is_matrix(argument) || among(argument, lowest, highest, abstol) ||
                      argument == (estimates ? anorm : rcond);
  return number ? Passing::number : Passing::array;
}

Precision precision_of(Function function, Argument argument) {
  using enum Argument;
  const Routine routine = function.routine;
  if (argument == result && routine == Routine::dsdot) return Precision::d;
  const bool real = among(argument, real_alpha, real_beta, cosine, lowest, highest, abstol, rcond,
                          anorm, scale, rconde, rcondv) ||
                    (argument == values && !has_method(routine, Method::eigen)) ||
                    (argument == result && !among(routine, Routine::dotu, Routine::dotc));
  return real ? real_part(function.precision) : function.precision;
}

bool written_by_vector_routine(Routine routine, Argument argument) {
  using enum Routine;
  if (among(routine, rotg, rotmg) || argument == Argument::result) return true;
  if (has_value(routine)) return false;
  if (routine >= ger) return among(argument, Argument::a, Argument::packed);
  if (argument == Argument::x)
    return !takes(routine, Argument::y) || among(routine, swap, rot, rotm);
  return argument == Argument::y;
}

bool written_by_lapack(Routine routine, Argument argument) {
  using enum Routine;
  const bool only_reads = among(routine, getrs, potrs, trtrs, ormqr, unmqr, gemqrt) ||
                          has_method(routine, Method::condition) || has_value(routine);
  if (argument == Argument::a) return !only_reads;
  if (argument == Argument::pivots) return among(routine, getrf, gesv);
  if (among(argument, Argument::tau, Argument::t)) return !takes(routine, Argument::k);
  return true;
}

// Where a routine's own documents differ from the usual name.
std::string_view special_name(Routine routine, Argument argument) {
  using enum Argument;
  const bool svd = has_method(routine, Method::svd);
  const bool eigen = has_method(routine, Method::eigen);
  const bool triangular = among(routine, Routine::trmm, Routine::trsm);
  const bool reflects = is_lapack(routine) && takes(routine, side);
  const bool two_jobs = takes(routine, job_right);
  switch (argument) {
    case transpose_a: return triangular || routine == Routine::gemm ? "transa" : "trans";
    case alpha: return routine == Routine::rotmg ? "y1" : "alpha";
    case real_alpha: return routine == Routine::rot ? "c" : "alpha";
    case real_beta: return routine == Routine::rot ? "s" : "beta";
    case a: return routine == Routine::rotmg ? "x1" : "a";
    case b: return reflects ? "c" : "b";
    case ldb: return reflects ? "ldc" : "ldb";
    case c: return triangular ? "b" : "c";
    case ldc: return triangular ? "ldb" : "ldc";
    case job: return two_jobs ? (svd ? "jobu" : "jobvl") : "jobz";
    case job_right: return svd ? "jobvt" : "jobvr";
    case anorm: return eigen ? "abnrm" : "anorm";
    case values:
      return takes(routine, imaginary) ? "wr" : (svd || takes(routine, rcond) ? "s" : "w");
    case left: return svd ? "u" : (eigen ? "vl" : "z");
    case ldleft: return svd ? "ldu" : (eigen ? "ldvl" : "ldz");
    case right: return svd ? "vt" : "vr";
    case ldright: return svd ? "ldvt" : "ldvr";
    case count: return takes(routine, range) ? "m" : "rank";
    default: return {};
  }
}

std::string_view name_of(Routine routine, Argument argument) {
  using enum Argument;
  // clang-format off
  constexpr auto usual = std::to_array<std::pair<Argument, std::string_view>>({
      {side, "side"}, {uplo, "uplo"}, {transpose_b, "transb"}, {diagonal, "diag"}, {m, "m"},
      {n, "n"}, {k, "k"}, {kl, "kl"}, {ku, "ku"}, {incx, "incx"}, {incy, "incy"}, {lda, "lda"},
      {beta, "beta"}, {packed, "ap"}, {x, "x"}, {y, "y"}, {rotation, "param"}, {cosine, "c"},
      {sine, "s"}, {d1, "d1"}, {d2, "d2"}, {nrhs, "nrhs"}, {itype, "itype"}, {norm, "norm"},
      {range, "range"}, {lowest, "vl"}, {highest, "vu"}, {first, "il"}, {last, "iu"},
      {abstol, "abstol"}, {rcond, "rcond"}, {balanc, "balanc"}, {sense, "sense"}, {ilo, "ilo"},
      {ihi, "ihi"}, {scale, "scale"}, {rconde, "rconde"}, {rcondv, "rcondv"}, {nb, "nb"}, {t, "t"},
      {ldt, "ldt"}, {pivots, "ipiv"}, {tau, "tau"}, {imaginary, "wi"}, {support, "isuppz"},
      {result, "result"}});
  // clang-format on
  const auto* found = std::find_if(usual.begin(), usual.end(),
                                   [&](const auto& entry) { return entry.first == argument; });
  return found == usual.end() ? special_name(routine, argument) : found->second;
}

std::vector<Parameter> list_parameters(Function function) {
  const Routine routine = function.routine;
  std::vector<Parameter> parameters;
  const auto add = [&](Argument argument) {
    const int position = argument == Argument::result
                             ? static_cast<int>(row_of(routine).arguments.size())
                             : position_of(routine, argument);
    Parameter parameter{argument,
                        position,
                        passing_of(routine, argument),
                        precision_of(function, argument),
                        false,
                        name_of(routine, argument)};
    parameter.written = parameter.by_address() && is_written(routine, argument);
    parameters.push_back(parameter);
  };
  for (const Argument argument : row_of(routine).arguments) {
    if (argument < Argument::work) add(argument);
  }
  if (has_value(routine)) add(Argument::result);
  return parameters;
}

}  // namespace

bool is_written(Routine routine, Argument argument) {
  if (works_on_vectors(routine)) return written_by_vector_routine(routine, argument);
  return is_lapack(routine) ? written_by_lapack(routine, argument) : argument == Argument::c;
}

std::span<const Parameter> parameters_of(Function function) {
  // Never destroyed: calls may come from atexit handlers.
  static const auto* const lists = [] {
    auto* all = new std::array<std::vector<Parameter>, Function::count>;
    for (const Function each : all_functions) {
      if (in_library(each.routine)) (*all)[each.index()] = list_parameters(each);
    }
    return all;
  }();
  return (*lists)[function.index()];
}

}  // namespace outboard
