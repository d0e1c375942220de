#pragma once

#include "benchmarks/fortran.hpp"

namespace tessera::benchmarks {

/// A threaded OpenBLAS with 32-bit integers, loaded at run time.
class OpenBlas {
 public:
  OpenBlas(const std::string& path, Index threads);

  template <Scalar T>
  Contender multiply(Multiplication<T>& product) const {
    const auto call = [&product, gemm = symbol(fortran_name<T>("gemm"))] {
      call_gemm(gemm, product);
    };
    return {"OpenBLAS", setting_, [call] { return call; }, true};
  }

  template <Scalar T>
  Contender factor_and_solve(Factorization<T>& s, bool factor) const {
    auto call = [&s, factor, getrf = symbol(fortran_name<T>("getrf")),
                 getrs = symbol(fortran_name<T>("getrs")),
                 ipiv = std::vector<int>(s.ipiv.begin(), s.ipiv.end())]() mutable {
      int info = 0;
      if (factor)
        call_fortran(getrf, s.lu.rows, s.lu.columns, s.lu.data, s.lu.ld, ipiv.data(), &info);
      if (!s.x.empty())
        call_fortran(getrs, 'N', s.x.rows, s.x.columns, s.lu.data, s.lu.ld, ipiv.data(), s.x.data,
                     s.x.ld, &info);
      std::copy(ipiv.begin(), ipiv.end(), s.ipiv.begin());
    };
    return {"OpenBLAS", setting_, [call] { return call; }, true};
  }

  template <Scalar T>
  Contender structured(Structured<T>& work) const {
    const auto prepare = [&work, routine = symbol(fortran_name<T>(work.routine))] {
      return structured_call(routine, work);
    };
    return {"OpenBLAS", setting_, prepare, true};
  }

  /// Each thread of an OpenMP loop calls OpenBLAS, with its own threads off. They stay off.
  template <class Item>
  Contender in_parallel_loop(std::deque<Item>& items, auto contender_for) const {
    const auto prepare = [=, this, &items] {
      set_threads(1);
      std::vector<std::function<void()>> calls;
      calls.reserve(items.size());
      for (Item& item : items) calls.push_back(contender_for(item).prepare());
      return [calls, threads = threads_] {
#pragma omp parallel for schedule(dynamic) num_threads(threads)
        for (const auto& call : calls) call();
      };
    };
    return {"OpenMP + OpenBLAS", setting_, prepare, true};
  }

 private:
  void set_threads(Index threads) const;
  [[nodiscard]] void* symbol(const std::string& name) const;

  std::string path_;
  void* library_;
  int threads_;
  std::string setting_;
};

}  // namespace tessera::benchmarks
