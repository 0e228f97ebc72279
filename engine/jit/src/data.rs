//! Turning data literals into the bytes of values, and back.

use proofload_ir::{Data, Program, Scalar, Type, with_stack};

use crate::Error;
use crate::layout::{Form, Layouts, Tag, Variant};

pub(crate) struct Codec<'a> {
    program: &'a Program,
    layouts: &'a mut Layouts,
    /// How many scalars, tuples and variants have been decoded.
    pub(crate) nodes: u64,
}

impl<'a> Codec<'a> {
    pub(crate) fn new(program: &'a Program, layouts: &'a mut Layouts) -> Self {
        Self { program, layouts, nodes: 0 }
    }

    /// The bytes of `data`, which the verifier has found to be of type `ty`.
    pub(crate) fn encode(&mut self, data: &Data, ty: Type) -> Vec<u8> {
        let mut bytes = vec![0; self.layouts.of(self.program, ty).size as usize];
        self.write(data, ty, &mut bytes);
        bytes
    }

    fn write(&mut self, data: &Data, ty: Type, bytes: &mut [u8]) {
        let layout = self.layouts.of(self.program, ty);
        with_stack(|| match data {
            Data::Scalar(scalar) => write_bits(bytes, layout.size, scalar.bits()),
            Data::Tuple(values) => {
                for (value, field) in values.iter().zip(layout.fields()) {
                    self.write(value, field.ty, &mut bytes[field.offset as usize..]);
                }
            }
            Data::Variant(name, payload) => {
                let position = self.program.decl_of(ty).and_then(|(decl, _)| decl.position(name));
                let position = position.expect("the verifier has checked the literal");
                // A literal holds no reference, so where there is a niche it is the null.
                let (tag, variants) = layout.variants();
                if let Tag::Stored(tag) = tag {
                    write_bits(bytes, tag.bytes(), position.into());
                }
                if let Some(payload) = payload {
                    self.write_payload(payload, &variants[position as usize], bytes);
                }
            }
        });
    }

    fn write_payload(&mut self, data: &Data, variant: &Variant, bytes: &mut [u8]) {
        let layout = self.layouts.of(self.program, variant.ty);
        if layout.in_memory {
            return self.write(data, variant.ty, &mut bytes[variant.offset as usize..]);
        }
        let payload = self.encode(data, variant.ty);
        for (lane, &(_, offset)) in layout.lanes.iter().zip(&variant.lanes) {
            copy_lane(
                &payload[lane.offset as usize..],
                &mut bytes[offset as usize..],
                lane.kind.size(),
            );
        }
    }

    /// The plain data of type `ty` at the start of `bytes`.
    pub(crate) fn decode(&mut self, ty: Type, bytes: &[u8]) -> Result<Data, Error> {
        let layout = self.layouts.of(self.program, ty);
        self.nodes += 1;
        match &layout.form {
            &Form::Scalar(scalar) => {
                let bits = read_bits(bytes, layout.size);
                if ty == Type::BOOL && bits > 1 {
                    return Err(Error::Corruption("a `bool` is neither true nor false"));
                }
                Ok(Data::Scalar(Scalar::new(scalar, bits)))
            }
            Form::Record(fields) => with_stack(|| {
                let values =
                    fields.iter().map(|it| self.decode(it.ty, &bytes[it.offset as usize..]));
                values.collect::<Result<_, _>>().map(Data::Tuple)
            }),
            &Form::Enum(tag, ref variants) => {
                with_stack(|| self.decode_enum(ty, tag, variants, bytes))
            }
            Form::Reference | Form::TooLarge => {
                Err(Error::Corruption("a result is not plain data"))
            }
        }
    }

    fn decode_enum(
        &mut self,
        ty: Type,
        tag: Tag,
        variants: &[Variant],
        bytes: &[u8],
    ) -> Result<Data, Error> {
        let position =
            if let Tag::Stored(tag) = tag { read_bits(bytes, tag.bytes()) as usize } else { 0 };
        let member = self.program.decl_of(ty).and_then(|(decl, _)| decl.members.get(position));
        let member = member.ok_or(Error::Corruption("an enum's tag names no variant"))?;
        let payload = member.ty.map(|_| self.decode_payload(&variants[position], bytes));
        Ok(Data::Variant(member.name.clone(), payload.transpose()?.map(Box::new)))
    }

    fn decode_payload(&mut self, variant: &Variant, bytes: &[u8]) -> Result<Data, Error> {
        let layout = self.layouts.of(self.program, variant.ty);
        if layout.in_memory {
            return self.decode(variant.ty, &bytes[variant.offset as usize..]);
        }
        let mut payload = vec![0; layout.size as usize];
        for (lane, &(_, offset)) in layout.lanes.iter().zip(&variant.lanes) {
            copy_lane(
                &bytes[offset as usize..],
                &mut payload[lane.offset as usize..],
                lane.kind.size(),
            );
        }
        self.decode(variant.ty, &payload)
    }
}

fn copy_lane(from: &[u8], to: &mut [u8], size: u32) {
    to[..size as usize].copy_from_slice(&from[..size as usize]);
}

/// The number in the first `size` bytes.
pub(crate) fn read_bits(bytes: &[u8], size: u32) -> u64 {
    let mut word = [0; 8];
    copy_lane(bytes, &mut word, size);
    u64::from_le_bytes(word)
}

/// Puts the low `size` bytes of `bits` first in `bytes`.
pub(crate) fn write_bits(bytes: &mut [u8], size: u32, bits: u64) {
    copy_lane(&bits.to_le_bytes(), bytes, size);
}
