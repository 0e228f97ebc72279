// passes: hoist-allocations
// not: = alloc

class Box { pair: (i64, i64) }

func @error_path(%x: i64, %fine: bool) throws Box {
entry:
  %pair: (i64, i64) = make %x, 1
  branch %fine, pass, fail
pass:
  return
fail:
  %box: Box = new %pair
  throw %box
}

func @into_a_loop(%x: i64, %again: bool) -> Box {
entry:
  %pair: (i64, i64) = make %x, 1
  jump loop(%again)
loop(%more: bool):
  %box: Box = new %pair
  branch %more, loop(false), done
done:
  return %box
}

func @out_of_a_loop(%x: i64, %again: bool) -> Box {
entry:
  jump loop(%again)
loop(%more: bool):
  %pair: (i64, i64) = make %x, 1
  branch %more, loop(false), done
done:
  %box: Box = new %pair
  return %box
}

// Both are in one loop and the second post-dominates the first, but some trips skip it.
func @skipped_trips(%x: i64, %skip: bool, %again: bool) -> Box {
entry:
  jump loop
loop:
  %pair: (i64, i64) = make %x, 1
  branch %skip, loop, rest
rest:
  %box: Box = new %pair
  branch %again, loop, done
done:
  return %box
}

func @irreducible(%x: i64, %a: bool, %b: bool) -> Box {
entry:
  %pair: (i64, i64) = make %x, 1
  branch %a, left, right
left:
  jump right
right:
  %box: Box = new %pair
  branch %b, left, done
done:
  return %box
}

gen @above_a_yield(%x: i64) yields Box {
entry:
  %first: (i64, i64) = make %x, 1
  %second: (i64, i64) = opaque %first
  %early: Box = new %second
  %pair: (i64, i64) = make %x, 1
  yield %early, later
later:
  %box: Box = new %pair
  yield %box, done
done:
  return
}

func @shared_part(%x: i64) -> Box {
entry:
  %pair: (i64, i64) = make %x, 1
  emit %pair
  %box: Box = new %pair
  return %box
}

// check: func @array
// check: emit %n
// nextln: = array
// not: = alloc
func @array(%n: i64) {
entry:
  %pair: (i64, i64) = make %n, 1
  emit %n
  %items: array<(i64, i64)> = array %n, %pair
  return
}

run @array(-1) => trap bounds emits [-1]
