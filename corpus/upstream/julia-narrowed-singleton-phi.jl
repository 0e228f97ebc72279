# Julia's code generator segfaults on a branch that cannot be taken. Once `Holder` is removed, a phi
# of two singletons is narrowed to a third type, and the field of that is given to an intrinsic.
#
# command:  julia FILE
# expected: prints 0
# actual:   signal 11 in llvm::Value::getName, from generic_cast at src/intrinsics.cpp:701
# fails:    Julia 1.12.5 (conda-forge), at -O0 and at -O2
# passes:   Julia 1.12.5 with --compile=min; Julia 1.10.4 and 1.6.5
# reported: a search of a stored copy of Julia's issues found no report; the live tracker and the
#           development version have not been checked
#
# Found by `fuzz --target julia` as crash:julia:generic_cast. This is a rewrite without the helpers.
# If the field is copied into a tuple or struct instead, the crash is in emit_memcpy_llvm.

struct Holder
    value::Union{Nothing, Missing, Some{Bool}}
end
function f(c)
    value = (c ? Holder(nothing) : Holder(missing)).value
    value isa Nothing && return 0
    return value isa Some{Bool} ? Int(value.value) : 0
end
println(f(false))
