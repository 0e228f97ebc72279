//! The parts of an object that the code tells apart.

use cranelift_entity::{PrimaryMap, entity_impl};
use proofload_ir::{Program, Type};
use rustc_hash::FxHashMap;

/// An object, or a field of another cell whose address is taken.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Cell(u32);
entity_impl!(Cell, "cell");

/// Trees of cells. They are sparse: a field that nothing names has no cell.
pub(super) struct Cells<'a> {
    program: &'a Program,
    cells: PrimaryMap<Cell, CellData>,
    by_field: FxHashMap<(Cell, u32), Cell>,
}

struct CellData {
    ty: Type,
    fields: Vec<(u32, Cell)>,
}

impl<'a> Cells<'a> {
    pub(super) fn new(program: &'a Program) -> Self {
        Self { program, cells: PrimaryMap::new(), by_field: FxHashMap::default() }
    }

    /// A new tree.
    pub(super) fn root(&mut self, ty: Type) -> Cell {
        self.cells.push(CellData { ty, fields: Vec::new() })
    }

    /// The cell for a field of `owner`.
    pub(super) fn field(&mut self, owner: Cell, field: u32) -> Cell {
        *self.by_field.entry((owner, field)).or_insert_with(|| {
            let ty = self.program.member_type(self.cells[owner].ty, field).unwrap_or(Type::UNIT);
            let cell = self.cells.push(CellData { ty, fields: Vec::new() });
            self.cells[owner].fields.push((field, cell));
            cell
        })
    }

    /// Has each cell from `top` down that has some of its fields have them all, in order, so that
    /// `top` can be put together from its leaves. Fails if that takes more than `limit` cells.
    pub(super) fn complete(&mut self, top: Cell, mut limit: usize) -> bool {
        let mut pending = vec![top];
        while let Some(cell) = pending.pop() {
            if self.cells[cell].fields.is_empty() {
                continue;
            }
            let count = self.program.member_count(self.cells[cell].ty);
            let Some(left) = limit.checked_sub(count) else { return false };
            limit = left;
            pending.extend((0..count as u32).map(|field| self.field(cell, field)));
            self.cells[cell].fields.sort_unstable_by_key(|&(field, _)| field);
        }
        true
    }

    /// The cells below `root` that have no fields.
    pub(super) fn leaves(&self, root: Cell) -> Vec<Cell> {
        let (mut leaves, mut pending) = (Vec::new(), self.fields(root).to_vec());
        while let Some((_, cell)) = pending.pop() {
            leaves.extend(self.fields(cell).is_empty().then_some(cell));
            pending.extend(self.fields(cell));
        }
        leaves.reverse();
        leaves
    }

    pub(super) fn fields(&self, cell: Cell) -> &[(u32, Cell)] {
        &self.cells[cell].fields
    }

    pub(super) fn ty(&self, cell: Cell) -> Type {
        self.cells[cell].ty
    }
}
