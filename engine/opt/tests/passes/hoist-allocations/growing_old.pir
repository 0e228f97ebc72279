// passes: hoist-allocations
// A node would grow old while its subtrees are built. It does not while two leaves are.

class Tree { left: Child, right: Child }
enum Child { none, some(Tree) }

// check: func @tree
// not: = alloc
// check: = new
func @tree(%depth: i64) -> Child {
entry:
  %is_leaf: bool = sle %depth, 0
  branch %is_leaf, leaf, inner
inner:
  %below: i64 = sub %depth, 1
  %left: Child = call @tree(%below)
  %right: Child = call @tree(%below)
  %node: Tree = new %left, %right
  %some: Child = variant some(%node)
  return %some
leaf:
  %none: Child = variant none
  return %none
}

func @leaf() -> Child {
entry:
  %none: Child = variant none
  %node: Tree = new %none, %none
  %some: Child = variant some(%node)
  return %some
}

// check: func @twig
// nextln: entry:
// nextln: %node: Tree = alloc
func @twig() -> Tree {
entry:
  %left: Child = call @leaf()
  %right: Child = call @leaf()
  %node: Tree = new %left, %right
  return %node
}
