// passes: forward-loads

struct Point { x: i64, y: i64 }
class Box<T> { value: T }

// check: func @within_a_struct
// check: load
func @within_a_struct(%number: &i64, %point: &Point, %value: Point) -> i64 {
entry:
  store %number, 1
  store %point, %value
  %seen: i64 = load %number
  return %seen
}

// check: func @generic_object
// check: load
func @generic_object<T>(%known: Box<Point>, %any: Box<T>, %value: T) -> i64 {
entry:
  %point: &Point = addr %known, value
  %x: &i64 = addr %point, x
  store %x, 1
  %whole: &T = addr %any, value
  store %whole, %value
  %seen: i64 = load %x
  return %seen
}

coro @resetting(%p: &i64) yields () {
entry:
  yield (), done, done
done:
  store %p, 0
  return
}

// check: func @past_an_end
// check: load
func @past_an_end(%p: &i64) -> i64 {
entry:
  %t: token, %nothing: () = begin @resetting(%p)
  store %p, 1
  end %t
  %seen: i64 = load %p
  return %seen
}

// check: func @moving_address
// check: load
func @moving_address(%items: array<i64>) {
entry:
  jump loop(0)
loop(%i: i64):
  %p: &i64 = index %items, %i
  %old: i64 = load %p
  emit %old
  store %p, 9
  %first: bool = eq %i, 0
  branch %first, loop(1), done
done:
  return
}

func @main() -> (i64, i64, i64) {
entry:
  %point: Point = make 5, 6
  %box: Box<Point> = new %point
  %whole: &Point = addr %box, value
  %x: &i64 = addr %whole, x
  %a: i64 = call @within_a_struct(%x, %whole, %point)
  %b: i64 = call @generic_object<Point>(%box, %box, %point)
  %c: i64 = call @past_an_end(%x)
  %items: array<i64> = array 2, 3
  call @moving_address(%items)
  %all: (i64, i64, i64) = make %a, %b, %c
  return %all
}

run @main() => (5, 5, 0) emits [3, 3]
