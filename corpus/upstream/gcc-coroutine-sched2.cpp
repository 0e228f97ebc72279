// GCC's second scheduling pass fails an assertion on a coroutine that leaves a handler by `goto`,
// and then stores one of two constants in its frame.
//
// command:  g++ -std=c++20 -O2 -c FILE
// expected: it compiles
// actual:   internal compiler error: in maybe_add_or_update_dep_1, at sched-deps.cc:925
// fails:    g++ 16.2.0 (conda-forge, x86-64), at -Os, -O2 and -O3
// passes:   g++ 16.2.0 at -O1, or with -fno-schedule-insns2; g++ 12.2.0, Clang 22
// reported: a search of stored copies of GCC's bug list found no report; the live tracker and the
//           development version have not been checked
//
// Found by `fuzz --target gcc` as crash:gcc:maybe_add_or_update_dep_1. This is a rewrite without
// the helpers.

#include <coroutine>
struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int) { return {}; }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
};
void may_throw();
Task f() {
  long x;
  co_yield 0;
  try {
    may_throw();
  } catch (int) {
    goto caught;
  }
  co_yield 0;
  x = 1;
  goto done;
caught:
  x = 0;
done:;
}
