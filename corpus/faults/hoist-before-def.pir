// An object with a nested value, whose field addresses must come after its allocation.

struct Range { start: i64, stop: i64 }
class View { rows: Range }

noinline func @build(%stop: i64) -> View {
entry:
  %rows: Range = make 1, %stop
  %view: View = new %rows
  return %view
}

func @main(%stop: i64) -> Range {
entry:
  %view: View = call @build(%stop)
  %p: &Range = addr %view, rows
  %rows: Range = load %p
  return %rows
}

run @main(4) => (1, 4)
