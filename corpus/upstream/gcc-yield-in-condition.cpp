// GCC lays out the frame wrongly when a coroutine with no variable at its top level has `co_yield`
// in the condition of an `if`. Resuming the coroutine then skips its body, or hits a trap.
//
// command:  g++ -std=c++20 FILE && ./a.out
// expected: exit status 0
// actual:   exit status 1
// fails:    g++ 12.2.0 (Debian 12.2.0-14+deb12u1), at -O0
// passes:   g++ 16.2.0, Clang 22
// reported: it is fixed, and looks like GCC bug 106188; that has not been checked in the tracker
//
// It first showed in the export of corpus/bench/nqueens.pir, and `fuzz --target gcc` finds it as
// crash:gcc:running-unoptimized. This is a rewrite without the helpers.

#include <coroutine>
struct Task {
  struct promise_type {
    struct Awaiter : std::suspend_always { bool await_resume() { return true; } };
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    Awaiter yield_value(int) { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};
bool reached;
Task f() { reached = true; if (co_yield 0) co_return; }
int main() { Task t = f(); t.handle.resume(); return !reached; }
