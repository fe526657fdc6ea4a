//! The size and alignment of FIR's types in memory, as flang's code generator lays them out.

use accolade_ir_core::{Context, Type, TypeData};
use foldhash::HashMap;

use crate::common::footprint::Footprint;
use crate::dlti::DataLayout;
use crate::fir::{self, FirType};
use crate::llvm;

/// The number of bytes that a `ty` takes up, with the padding that an array of it needs: Fortran's `storage_size`.
///
/// It is `None` if the size is not in the type, or is too great. A `!fir.box` is the descriptor, not its data. The
/// pointers, arrays and structs of `llvm` have sizes too.
///
/// ```
/// use accolade_dialects::{dlti::DataLayout, fir};
/// use accolade_ir_core::Context;
///
/// let (cx, layout) = (Context::new(&accolade_dialects::registry()), DataLayout::default());
/// let cell = cx.parse_type("!fir.type<cell{mass:f64,name:!fir.char<1,3>}>")?;
/// assert_eq!(fir::size_of(&cx, &layout, cell), Some(16));
/// assert_eq!(fir::size_of(&cx, &layout, cx.parse_type("!fir.array<?xf32>")?), None);
/// # Ok::<(), accolade_ir_core::Diagnostic>(())
/// ```
pub fn size_of(cx: &Context, layout: &DataLayout, ty: Type) -> Option<u64> {
    let footprint =
        fir::is_well_founded(cx, ty).then(|| Measurer { cx, layout, known: HashMap::default() }.measure(ty))?;
    footprint.map(|footprint| footprint.size)
}

struct Measurer<'a> {
    cx: &'a Context,
    layout: &'a DataLayout,
    /// Without it, records that each hold the next twice would take exponential time.
    known: HashMap<Type, Footprint>,
}

impl Measurer<'_> {
    fn measure(&mut self, ty: Type) -> Option<Footprint> {
        if let Some(&known) = self.known.get(&ty) {
            return Some(known);
        }
        let footprint = match (self.cx.type_data(ty), FirType::of(self.cx, ty)) {
            (_, Some(fir_type)) => self.measure_fir(ty, fir_type),
            (TypeData::Tuple(members), _) => {
                Footprint::of_struct(members.iter().map(|&member| self.measure(member)), false)
            }
            (TypeData::Function { .. }, _) => Some(Footprint::of_pointer(self.layout)),
            _ => self.measure_llvm(ty).or_else(|| Footprint::of_builtin(self.cx, self.layout, ty)),
        }?;
        self.known.insert(ty, footprint);
        Some(footprint)
    }

    fn measure_llvm(&mut self, ty: Type) -> Option<Footprint> {
        let cx = self.cx;
        if let Some(pointer) = cx.type_as::<llvm::Pointer>(ty) {
            let (size, align) = self.layout.pointer(pointer.address_space);
            return Some(Footprint { size, align });
        }
        if let Some(array) = cx.type_as::<llvm::Array>(ty) {
            return self.measure(array.element)?.times(array.length);
        }
        let record = cx.type_as::<llvm::Struct>(ty)?;
        Footprint::of_struct(record.members.as_ref()?.iter().map(|&member| self.measure(member)), record.is_packed)
    }

    fn measure_fir(&mut self, ty: Type, fir_type: &FirType) -> Option<Footprint> {
        use FirType::*;
        let pointer = Footprint::of_pointer(self.layout);
        match fir_type {
            Ref { .. } | Ptr(_) | Heap(_) | LlvmPtr(_) | BoxProc(_) | TypeDesc(_) => Some(pointer),
            Box { .. } | Class { .. } => self.descriptor(ty),
            BoxChar { .. } => Footprint::of_struct([Some(pointer), self.integer(8)], false),
            &(Int { kind } | Unsigned { kind } | Logical { kind }) => self.integer(kind),
            &Char { kind, len } => self.integer(kind)?.times(len?),
            Array { shape, element, .. } => {
                shape.as_ref()?.iter().try_fold(self.measure(*element)?, |inner, &extent| inner.times(extent?))
            }
            Record(record) if record.len_params().is_empty() => Footprint::of_struct(
                record.components().iter().map(|component| self.measure(component.ty)),
                record.is_packed(),
            ),
            &Vector { len, element } => {
                let size = Footprint::of_builtin(self.cx, self.layout, element)?
                    .times(len)?
                    .size
                    .checked_next_power_of_two()?;
                Some(Footprint { size, align: size })
            }
            _ => None,
        }
    }

    fn integer(&self, bytes: u32) -> Option<Footprint> {
        (1..=16).contains(&bytes).then(|| Footprint::of_builtin(self.cx, self.layout, self.cx.int_type(bytes * 8)))?
    }

    /// The `CFI_cdesc_t` of `ISO_Fortran_binding.h`. flang adds a type descriptor and one length parameter where the
    /// elements may be of derived type.
    fn descriptor(&self, ty: Type) -> Option<Footprint> {
        let (pointer, word) = (Some(Footprint::of_pointer(self.layout)), self.integer(8));
        let (version, rank_and_codes) = (self.integer(4), self.integer(1)?.times(4));
        let dimensions = word?.times(3 * fir::rank(self.cx, ty).unwrap_or(fir::MAX_RANK));
        let scalar = fir::scalar_type(self.cx, ty);
        let addendum = (scalar == Type::NONE || fir::as_record(self.cx, scalar).is_some()).then_some([pointer, word]);
        Footprint::of_struct(
            [pointer, word, version, rank_and_codes, dimensions].into_iter().chain(addendum.into_iter().flatten()),
            false,
        )
    }
}
