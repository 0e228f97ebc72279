// Values that are too large for registers, with references in them: through calls, throws, closures,
// arrays, enums, coroutines and generators, with allocations in between.

struct Wide { a: i64, b: i64, c: i64, d: i64, e: i64, f: i64, g: i64, h: i64, i: i64, j: i64, k: i64, l: i64, m: i64 }
class Box { value: i64 }
struct Mixed { tag: i8, box: Box, wide: Wide, ratio: f32 }
enum Choice { nothing, small(i16), boxed(Box), large(Mixed), other(Wide) }
class Holder { before: i8, choice: Choice, empty: () }

noinline func @mixed(%x: i64) -> Mixed {
entry:
  %box: Box = new %x
  %wide: Wide = make %x, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
  %mixed: Mixed = make 3_i8, %box, %wide, 0.5_f32
  return %mixed
}

// Allocates, then adds up the box and the two ends of the wide part.
noinline func @total(%mixed: Mixed) -> i64 {
entry:
  call @mixed(-1)
  %box: Box = extract %mixed, box
  %p: &i64 = addr %box, value
  %value: i64 = load %p
  %wide: Wide = extract %mixed, wide
  %first: i64 = extract %wide, a
  %last: i64 = extract %wide, m
  %ends: i64 = add %first, %last
  %total: i64 = add %value, %ends
  return %total
}

func @rotate(%rounds: i64) -> (i64, i64, i64) {
entry:
  %one: Mixed = call @mixed(100)
  %two: Mixed = call @mixed(200)
  %three: Mixed = call @mixed(300)
  jump turn(%one, %two, %three, %rounds)
turn(%x: Mixed, %y: Mixed, %z: Mixed, %left: i64):
  %more: bool = sgt %left, 0
  branch %more, again, done
again:
  %box: Box = new %left
  %changed: Mixed = insert %x, box, %box
  %fewer: i64 = sub %left, 1
  jump turn(%y, %z, %changed, %fewer)
done:
  %tx: i64 = call @total(%x)
  %ty: i64 = call @total(%y)
  %tz: i64 = call @total(%z)
  %all: (i64, i64, i64) = make %tx, %ty, %tz
  return %all
}

run @rotate(0) => (212, 412, 612)
run @rotate(2) => (612, 114, 213)

noinline func @choose(%which: i64) -> Choice {
entry:
  %mixed: Mixed = call @mixed(%which)
  switch %which, nothing, 1: small, 2: boxed, 3: large, 4: other
nothing:
  %c0: Choice = variant nothing
  return %c0
small:
  %c1: Choice = variant small(-7_i16)
  return %c1
boxed:
  %box: Box = extract %mixed, box
  %c2: Choice = variant boxed(%box)
  return %c2
large:
  %c3: Choice = variant large(%mixed)
  return %c3
other:
  %wide: Wide = extract %mixed, wide
  %c4: Choice = variant other(%wide)
  return %c4
}

func @through_the_heap(%which: i64) -> i64 {
entry:
  %chosen: Choice = call @choose(%which)
  %holder: Holder = new 1_i8, %chosen, ()
  %p: &Choice = addr %holder, choice
  %again: Choice = load %p
  %choices: array<Choice> = array 3, %again
  call @mixed(-1)
  %q: &Choice = index %choices, 2
  %choice: Choice = load %q
  match %choice, nothing: done(0), small: small(_), boxed: boxed(_), large: large(_), other: other(_)
small(%n: i16):
  %widened: i64 = sext %n
  jump done(%widened)
boxed(%box: Box):
  %r: &i64 = addr %box, value
  %value: i64 = load %r
  jump done(%value)
large(%mixed: Mixed):
  %total: i64 = call @total(%mixed)
  jump done(%total)
other(%wide: Wide):
  emit %wide
  jump done(1)
done(%result: i64):
  return %result
}

run @through_the_heap(0) => 0
run @through_the_heap(1) => -7
run @through_the_heap(2) => 2
run @through_the_heap(3) => 18
run @through_the_heap(4) => 1 emits [(4, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12)]

noinline func @pick(%first: Mixed, %throws: bool, %second: Mixed) throws Mixed -> Mixed {
entry:
  %picked: Mixed = select %throws, %first, %second
  branch %throws, fail, succeed
fail:
  throw %picked
succeed:
  return %picked
}

func @through_a_closure(%throws: bool) -> i64 {
entry:
  %one: Mixed = call @mixed(1)
  %pick: fn(Mixed) throws Mixed -> Mixed = closure @pick(%one, %throws)
  %hidden: fn(Mixed) throws Mixed -> Mixed = opaque %pick
  %two: Mixed = call @mixed(2)
  try %hidden(%two), done(_), done(_)
done(%picked: Mixed):
  %total: i64 = call @total(%picked)
  return %total
}

run @through_a_closure(true) => 14
run @through_a_closure(false) => 16

// Yields what it was sent the time before last.
noinline gen @delay(%first: Mixed) yields Mixed receives Mixed {
entry:
  yield %first, wait(%first, _)
wait(%older: Mixed, %newer: Mixed):
  yield %older, wait(%newer, _)
}

noinline coro @lend(%kept: Mixed, %lent: Mixed) yields Mixed {
entry:
  yield %lent, resumed, aborted
resumed:
  %total: i64 = call @total(%kept)
  emit %total
  return
aborted:
  return
}

func @through_frames() -> i64 {
entry:
  %one: Mixed = call @mixed(1)
  %delay: gen<Mixed, Mixed> = start @delay(%one)
  jump send(2, 0)
send(%n: i64, %sum: i64):
  %next: Mixed = call @mixed(%n)
  resume %delay, %next, got(_), done
got(%yielded: Mixed):
  %t: token, %lent: Mixed = begin @lend(%next, %yielded)
  %total: i64 = call @total(%lent)
  end %t
  %new: i64 = add %sum, %total
  %after: i64 = add %n, 1
  %more: bool = slt %after, 6
  branch %more, send(%after, %new), finish
finish:
  return %new
done:
  trap finished
}

run @through_frames() => 66 emits [16, 18, 20, 22]

// More arguments and results than there are registers.
noinline func @reverse(
  %a: i8, %b: (i64, i32, i16, bool), %c: f32, %d: (f64, f64, f64, f64, f64, f64, f64), %e: i64, %f: f64,
) throws (i16, Wide) -> (f64, i64, (f64, f64, f64, f64, f64, f64, f64), f32, (i64, i32, i16, bool), i8) {
entry:
  %all: (f64, i64, (f64, f64, f64, f64, f64, f64, f64), f32, (i64, i32, i16, bool), i8) = make %f, %e, %d, %c, %b, %a
  return %all
}

run @reverse(1_i8, (2, 3_i32, 4_i16, true), 5.0_f32, (1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0), 8, 9.0) => (
  9.0, 8, (1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0), 5.0_f32, (2, 3_i32, 4_i16, true), 1_i8)
