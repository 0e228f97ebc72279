//! The typing rule of each instruction.

use proofload_ir::{
    Callee, CastOp, DeclKind, FnType, InstData, Kind, Op, ScalarType, Signature, Slot, Type,
    TypeKind, UnaryOp, Value,
};

use super::body::BodyChecker;
use super::{Breach, Checked, check_count};

impl BodyChecker<'_, '_> {
    pub(super) fn check_inst(&mut self, inst: &InstData) -> Checked {
        let InstData { op, args, results } = inst;
        args.iter().try_for_each(|&arg| self.check_use(arg))?;
        if op.is_lowered() {
            self.types.check_lowered(op.name())?;
        }
        match *op {
            Op::Emit | Op::Store | Op::Set(_) | Op::Unset(_) | Op::End | Op::Abort => {
                check_count("result", 0, results.len())?;
                self.check_effect(*op, args)
            }
            Op::Call(_) | Op::CallClosure => {
                let (throws, result) = self.check_call(op.callee(), args)?;
                ensure!(
                    throws.is_none(),
                    TypeMismatch,
                    "a callee that throws is called with `try`"
                );
                if results.is_empty() {
                    Ok(())
                } else {
                    self.check_values("result", &[result], results)
                }
            }
            Op::Begin(callee, _) => self.check_begin(callee, args, results),
            _ => {
                let [declared] = self.types_of("result", results)?;
                let given = self.result_type(*op, args, declared)?;
                self.types.check_same(given, declared)
            }
        }
    }

    fn check_effect(&mut self, op: Op, args: &[Value]) -> Checked {
        match op {
            Op::Emit => self.types.check_plain(self.operand(args)?),
            Op::Store => {
                let [address, value] = self.operands(args)?;
                self.types.check_same(self.target(address)?, value)
            }
            Op::Set(slot) => self.check_operands(&[self.slot(slot)?], args),
            Op::Unset(slot) => self.slot(slot).and(self.check_operands(&[], args)),
            _ => match self.operand(args)? {
                Type::FRAME => Ok(()),
                ty => self.types.check_same(Type::TOKEN, ty),
            },
        }
    }

    /// The type that `op` gives. Where the operands leave that open, `declared` settles it.
    fn result_type(&mut self, op: Op, args: &[Value], declared: Type) -> Checked<Type> {
        let program = self.program;
        match op {
            Op::Unary(unary) => {
                self.number(self.operand(args)?, unary.is_float(), unary == UnaryOp::Not)
            }
            Op::Binary(binary) => {
                let ty = self.number(self.pair(args)?, binary.is_float(), binary.takes_bool())?;
                Ok(if binary.is_comparison() { Type::BOOL } else { ty })
            }
            Op::Cast(cast) => {
                self.check_cast(cast, self.operand(args)?, declared).map(|()| declared)
            }
            Op::Select => {
                self.check_operands(&[Type::BOOL, declared, declared], args).map(|()| declared)
            }
            Op::Opaque => self.operand(args),
            Op::Make => self.check_fields(self.record(declared)?, args),
            Op::Extract(field) => self.field(self.record(self.operand(args)?)?, field),
            Op::Insert(field) => {
                let field = self.field(self.record(declared)?, field)?;
                self.check_operands(&[declared, field], args).map(|()| declared)
            }
            Op::Variant(variant) => {
                let payload = self.payload(declared, variant)?;
                self.check_operands(payload.as_slice(), args).map(|()| declared)
            }
            Op::Payload(variant) => self
                .payload(self.operand(args)?, variant)?
                .ok_or_else(|| breach!(TypeMismatch, "that variant has no payload")),
            Op::New(_) => self.check_fields(self.class(declared)?, args),
            Op::Alloc(_) => self.check_operands(&[], args).and(self.class(declared)),
            Op::Array => {
                self.check_operands(&[Type::I64, self.element(declared)?], args).map(|()| declared)
            }
            Op::Len => self.element(self.operand(args)?).map(|_| Type::I64),
            Op::Same => self.check_has_identity(self.pair(args)?).map(|()| Type::BOOL),
            Op::Addr(field) => {
                let base = self.operand(args)?;
                let holder = match program.types.target(base) {
                    Some(target) => self.record(target)?,
                    None => self.class(base)?,
                };
                Ok(self.address(self.field(holder, field)?, declared))
            }
            Op::Index | Op::IndexUnchecked => {
                let [array, position] = self.operands(args)?;
                self.types.check_same(Type::I64, position)?;
                Ok(self.address(self.element(array)?, declared))
            }
            Op::Global(id) => {
                let global = program.globals.get(id);
                let global = global.ok_or_else(|| breach!(UnknownName, "there is no {id}"))?;
                self.check_operands(&[], args).map(|()| self.address(global.ty, declared))
            }
            Op::Load => self.target(self.operand(args)?),
            Op::Get(slot) => self.check_operands(&[], args).and(self.slot(slot)),
            Op::IsSet(slot) => {
                self.check_operands(&[], args).and(self.slot(slot)).map(|_| Type::BOOL)
            }
            _ => self.result_type_by_callee(op, args),
        }
    }

    /// The type that `closure`, `capture` or `start` gives.
    fn result_type_by_callee(&mut self, op: Op, args: &[Value]) -> Checked<Type> {
        let types = &self.program.types;
        let callee = op.callee().ok_or_else(|| breach!(TypeMismatch, "expected no result"))?;
        let signature = self.signature(callee)?;
        let params = types.list(signature.params);
        match op {
            Op::Closure(..) => {
                let closure = self.closure_type(signature, args.len())?;
                self.check_values("capture", &params[..args.len()], args).map(|()| closure)
            }
            Op::Capture(_, position) => {
                let closure = self.operand(args)?;
                let rest = types.list(self.fn_type(closure)?.params);
                let captures = &params[..params.len().saturating_sub(rest.len())];
                self.types.check_same(self.closure_type(signature, captures.len())?, closure)?;
                let capture = captures.get(position as usize).copied();
                capture.ok_or_else(|| breach!(UnknownName, "there is no capture {position}"))
            }
            _ => {
                let ty =
                    signature.generator_type(types).ok_or_else(|| wrong_kind("gen", signature))?;
                self.check_values("argument", params, args).map(|()| ty)
            }
        }
    }

    fn closure_type(&self, signature: Signature, captures: usize) -> Checked<Type> {
        let types = &self.program.types;
        let params = types.list(signature.params);
        ensure!(captures <= params.len(), TypeMismatch, "there are more captures than parameters");
        let lent = params[..captures].iter().any(|&ty| types.target(ty).is_some());
        ensure!(!lent, BadType, "a closure cannot capture an address");
        signature.closure_type(types, captures).ok_or_else(|| wrong_kind("func", signature))
    }

    /// Checks the operands of a call of `callee`, or else of a closure. Gives what the callee
    /// throws and returns.
    pub(super) fn check_call(
        &mut self,
        callee: Option<Callee>,
        args: &[Value],
    ) -> Checked<(Option<Type>, Type)> {
        let (FnType { params, throws, result }, args) = match (callee, args) {
            (Some(callee), _) => match self.signature(callee)? {
                Signature { params, kind: Kind::Func { throws, result } } => {
                    (FnType { params, throws, result }, args)
                }
                signature => return Err(wrong_kind("func", signature)),
            },
            (None, [closure, args @ ..]) => (self.fn_type(self.body.ty(*closure))?, args),
            (None, []) => return Err(breach!(TypeMismatch, "expected a closure to call")),
        };
        self.check_values("argument", self.program.types.list(params), args)?;
        Ok((throws, result))
    }

    fn check_begin(&mut self, callee: Callee, args: &[Value], results: &[Value]) -> Checked {
        let signature = self.signature(callee)?;
        let Kind::Coro { yields } = signature.kind else {
            return Err(wrong_kind("coro", signature));
        };
        self.check_values("argument", self.program.types.list(signature.params), args)?;
        let [handle, yielded] = self.types_of("result", results)?;
        if handle != Type::FRAME {
            self.types.check_same(Type::TOKEN, handle)?;
        }
        self.types.check_same(yields, yielded)
    }

    fn check_cast(&self, cast: CastOp, from: Type, to: Type) -> Checked {
        let converts = from.as_scalar().zip(to.as_scalar()).is_some_and(|(from, to)| {
            let (ints, widens) = (from.is_int() && to.is_int(), from.width() < to.width());
            let same_width = from.width() == to.width();
            match cast {
                CastOp::Sext => ints && widens,
                CastOp::Zext => (ints && widens) || (from == ScalarType::Bool && to.is_int()),
                CastOp::Trunc => ints && from.width() > to.width(),
                CastOp::Itof => from.is_int() && to.is_float(),
                CastOp::Ftoi => from.is_float() && to.is_int(),
                CastOp::Fcast => from.is_float() && to.is_float() && !same_width,
                CastOp::Bits => from.is_float() && to.is_int() && same_width,
                CastOp::FromBits => from.is_int() && to.is_float() && same_width,
            }
        });
        let (name, show) = (cast.name(), |ty| self.types.show(ty));
        ensure!(
            converts,
            TypeMismatch,
            "`{name}` cannot turn `{}` into `{}`",
            show(from),
            show(to)
        );
        Ok(())
    }

    fn check_fields(&self, holder: Type, args: &[Value]) -> Checked<Type> {
        check_count("field", self.program.member_count(holder), args.len())?;
        let mut fields = self.program.member_types(holder).zip(args);
        fields.try_for_each(|(ty, &arg)| self.types.check_same(ty, self.body.ty(arg)))?;
        Ok(holder)
    }

    fn check_has_identity(&self, ty: Type) -> Checked {
        let has_identity = match self.program.types.kind(ty) {
            TypeKind::Array(_) | TypeKind::Gen(..) => true,
            _ => self.program.decl_kind(ty) == Some(DeclKind::Class),
        };
        self.accept(ty, has_identity, "a class, an array or a generator").map(drop)
    }

    pub(super) fn check_operands(&self, expected: &[Type], args: &[Value]) -> Checked {
        self.check_values("operand", expected, args)
    }

    pub(super) fn operands<const N: usize>(&self, args: &[Value]) -> Checked<[Type; N]> {
        self.types_of("operand", args)
    }

    pub(super) fn operand(&self, args: &[Value]) -> Checked<Type> {
        self.operands(args).map(|[ty]| ty)
    }

    /// The one type of two operands.
    fn pair(&self, args: &[Value]) -> Checked<Type> {
        let [first, second] = self.operands(args)?;
        self.types.check_same(first, second).map(|()| first)
    }

    fn signature(&mut self, callee: Callee) -> Checked<Signature> {
        self.types.check_callee(callee, self.function.type_params.len())
    }

    fn slot(&self, slot: Slot) -> Checked<Type> {
        self.body.slots.get(slot).copied().ok_or_else(|| breach!(UnknownName, "there is no {slot}"))
    }

    /// `&target`, which is mostly the declared type, and then needs no interning.
    fn address(&self, target: Type, declared: Type) -> Type {
        let types = &self.program.types;
        if types.target(declared) == Some(target) { declared } else { types.address(target) }
    }

    fn accept(&self, ty: Type, fits: bool, expected: &str) -> Checked<Type> {
        if fits { Ok(ty) } else { Err(self.types.mismatch(expected, ty)) }
    }

    pub(super) fn number(&self, ty: Type, float: bool, or_bool: bool) -> Checked<Type> {
        let is_int = ty.as_scalar().is_some_and(ScalarType::is_int);
        match (float, or_bool) {
            (true, _) => self.accept(ty, ty == Type::F32 || ty == Type::F64, "a float"),
            (_, true) => self.accept(ty, is_int || ty == Type::BOOL, "an integer or `bool`"),
            _ => self.accept(ty, is_int, "an integer"),
        }
    }

    fn record(&self, ty: Type) -> Checked<Type> {
        self.accept(ty, self.program.is_record(ty), "a tuple or a struct")
    }

    fn class(&self, ty: Type) -> Checked<Type> {
        self.accept(ty, self.program.decl_kind(ty) == Some(DeclKind::Class), "a class")
    }

    pub(super) fn enumeration(&self, ty: Type) -> Checked<Type> {
        self.accept(ty, self.program.decl_kind(ty) == Some(DeclKind::Enum), "an enum")
    }

    fn target(&self, ty: Type) -> Checked<Type> {
        self.program.types.target(ty).ok_or_else(|| self.types.mismatch("an address", ty))
    }

    fn element(&self, ty: Type) -> Checked<Type> {
        self.program.types.element(ty).ok_or_else(|| self.types.mismatch("an array", ty))
    }

    fn fn_type(&self, ty: Type) -> Checked<FnType> {
        match self.program.types.kind(ty) {
            TypeKind::Fn(closure) => Ok(closure),
            _ => Err(self.types.mismatch("a closure", ty)),
        }
    }

    fn field(&self, holder: Type, field: u32) -> Checked<Type> {
        let unknown = || breach!(UnknownName, "`{}` has no field {field}", self.types.show(holder));
        self.program.member_type(holder, field).ok_or_else(unknown)
    }

    fn payload(&self, ty: Type, variant: u32) -> Checked<Option<Type>> {
        let exists = (variant as usize) < self.program.member_count(self.enumeration(ty)?);
        ensure!(exists, UnknownName, "`{}` has no variant {variant}", self.types.show(ty));
        Ok(self.program.member_type(ty, variant))
    }
}

fn wrong_kind(expected: &str, found: Signature) -> Breach {
    breach!(TypeMismatch, "expected a {expected}, found a {}", found.kind.keyword())
}
